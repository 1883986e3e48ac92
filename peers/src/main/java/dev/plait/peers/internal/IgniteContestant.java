package dev.plait.peers.internal;

import dev.plait.benchmarks.internal.compare.Contestant;
import dev.plait.benchmarks.internal.compare.Site;
import dev.plait.benchmarks.internal.compare.Work;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Ignite 2 with native persistence, and its log synced at every write. */
public sealed class IgniteContestant implements Contestant {
    /** What Ignite needs on Java 17. */
    private static final List<String> OPTIONS = Jars.opening("""
            java.base/jdk.internal.access java.base/jdk.internal.misc java.base/sun.nio.ch java.base/sun.util.calendar
            java.management/com.sun.jmx.mbeanserver jdk.internal.jvmstat/sun.jvmstat.monitor
            java.base/sun.reflect.generics.reflectiveObjects jdk.management/com.sun.management.internal
            java.base/java.io java.base/java.nio java.base/java.net java.base/java.util java.base/java.util.concurrent
            java.base/java.util.concurrent.locks java.base/java.util.concurrent.atomic java.base/java.lang
            java.base/java.lang.invoke java.base/java.math java.sql/java.sql java.base/java.lang.reflect
            java.base/java.time java.base/java.text java.management/sun.management
            """);

    @Override
    public String label() {
        return "ignite";
    }

    /** Without its SQL engine, a cache has no order. */
    @Override
    public Set<Work> unsupported() {
        return Set.of(Work.E);
    }

    @Override
    public Client start(Site site) throws IOException, InterruptedException {
        boolean ordered = !unsupported().contains(Work.E);
        String classPath = Jars.classPath(label());
        for (int node = 0; node < site.nodes(); node++) {
            site.startNode(site.java(
                    classPath,
                    OPTIONS,
                    "dev.plait.peers.internal.IgniteNode",
                    site.directory(node).toString(),
                    String.valueOf(site.port(node, 0)),
                    site.each(one -> site.address(one, 1)),
                    String.valueOf(ordered)));
        }
        return new Client(
                "dev.plait.peers.internal.IgniteRows", site.each(node -> site.address(node, 0)), classPath, OPTIONS);
    }

    /** It runs only the scans, so that the index slows none of the other workloads. */
    public static final class WithSql extends IgniteContestant {
        @Override
        public String label() {
            return "ignite-sql";
        }

        @Override
        public Set<Work> unsupported() {
            return EnumSet.complementOf(EnumSet.of(Work.E));
        }
    }
}
