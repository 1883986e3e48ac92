package dev.plait.benchmarks.internal.compare;

import dev.plait.benchmarks.internal.ZooKeeperRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** ZooKeeper with its sample configuration, which syncs every write. */
final class ZooKeeperContestant implements Contestant {
    @Override
    public String label() {
        return "zookeeper";
    }

    @Override
    public Set<Work> unsupported() {
        return Set.of(Work.E);
    }

    @Override
    public Client start(Site site) throws IOException {
        for (int node = 0; node < site.nodes(); node++) {
            Path data = site.directory(node);
            List<String> lines = new ArrayList<>(List.of(
                    "tickTime=2000",
                    "initLimit=10",
                    "syncLimit=5",
                    "admin.enableServer=false",
                    "clientPortAddress=127.0.0.1",
                    "clientPort=" + site.port(node, 0),
                    "dataDir=" + data));
            for (int peer = 0; site.nodes() > 1 && peer < site.nodes(); peer++) {
                lines.add("server." + (peer + 1) + "=" + site.address(peer, 1) + ":" + site.port(peer, 2));
            }
            Files.writeString(data.resolve("myid"), String.valueOf(node + 1));
            site.startNode(site.java(
                    System.getProperty("java.class.path"),
                    List.of("-Dzookeeper.jmx.log4j.disable=true"),
                    "org.apache.zookeeper.server.quorum.QuorumPeerMain",
                    Files.write(data.resolve("zoo.cfg"), lines).toString()));
        }
        return new Client(
                ZooKeeperRows.class.getName(), ZooKeeperRows.SCHEME + site.each(node -> site.address(node, 0)));
    }
}
