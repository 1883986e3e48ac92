package dev.plait.peers.internal;

import dev.plait.benchmarks.internal.Installed;
import dev.plait.benchmarks.internal.compare.Contestant;
import dev.plait.benchmarks.internal.compare.Site;
import java.io.IOException;
import java.util.List;

/** etcd with its default settings, which sync every write. */
public final class EtcdContestant implements Contestant {
    @Override
    public String label() {
        return "etcd";
    }

    @Override
    public Client start(Site site) throws IOException, InterruptedException {
        Installed programs = new Installed("etcd");
        if (programs.find("etcd").isEmpty()) {
            programs.fetch("etcd-server");
        }
        String classPath = Jars.classPath("jetcd");
        for (int node = 0; node < site.nodes(); node++) {
            String clients = "http://" + site.address(node, 0);
            String peers = "http://" + site.address(node, 1);
            site.startNode(new ProcessBuilder(
                    programs.locate("etcd"),
                    "--name=node" + node,
                    "--data-dir=" + site.directory(node).resolve("data"),
                    "--listen-client-urls=" + clients,
                    "--advertise-client-urls=" + clients,
                    "--listen-peer-urls=" + peers,
                    "--initial-advertise-peer-urls=" + peers,
                    "--initial-cluster=" + site.each(one -> "node" + one + "=http://" + site.address(one, 1)),
                    // A run's whole history stays, so that no compaction slows it.
                    "--quota-backend-bytes=" + (8L << 30)));
        }
        return new Client(
                "dev.plait.peers.internal.EtcdRows",
                site.each(node -> "http://" + site.address(node, 0)),
                classPath,
                List.of());
    }
}
