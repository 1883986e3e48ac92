package dev.plait.peers.internal;

import dev.plait.benchmarks.internal.compare.Contestant;
import dev.plait.benchmarks.internal.compare.Site;
import dev.plait.benchmarks.internal.compare.Work;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Hazelcast's free edition, which keeps its maps in memory alone. */
public final class HazelcastContestant implements Contestant {
    /** What Hazelcast asks for, to run at its best. */
    private static final List<String> OPTIONS = Jars.opening("""
            java.base/jdk.internal.ref java.base/java.lang java.base/sun.nio.ch java.management/sun.management
            jdk.management/com.sun.management.internal
            """);

    @Override
    public String label() {
        return "hazelcast";
    }

    @Override
    public boolean isDurable() {
        return false;
    }

    @Override
    public Set<Work> unsupported() {
        return Set.of(Work.E);
    }

    @Override
    public Client start(Site site) throws IOException, InterruptedException {
        String classPath = Jars.classPath("hazelcast");
        String all = site.each(node -> site.address(node, 0));
        for (int node = 0; node < site.nodes(); node++) {
            site.startNode(site.java(
                    classPath,
                    OPTIONS,
                    "dev.plait.peers.internal.HazelcastNode",
                    String.valueOf(site.port(node, 0)),
                    all));
        }
        return new Client("dev.plait.peers.internal.HazelcastRows", all, classPath, OPTIONS);
    }
}
