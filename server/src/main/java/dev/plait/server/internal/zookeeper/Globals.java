package dev.plait.server.internal.zookeeper;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.util.ServiceUtils;

/** The settings that a ZooKeeper server takes only for the whole JVM. A property that the user has set is kept. */
final class Globals {
    private static final Map<String, String> PROPERTIES = Map.of(
            "zookeeper.admin.enableServer", "false",
            // Otherwise a server that has long been cut off calls an election once a minute.
            "zookeeper.fastleader.maxNotificationInterval", "400",
            // A vote that arrives just before its receiver misses the leader is lost, and counts only when it is
            // resent.
            "zookeeper.fastleader.minNotificationInterval", "40",
            "zookeeper.cnxTimeout", "1000",
            "zookeeper.leaderConnectDelayDuringRetryMs", "30",
            // The data is one small value: logs of 64 KiB at a time, a snapshot every 1,000 writes, few threads.
            "zookeeper.preAllocSize", "64",
            "zookeeper.snapCount", "1000",
            "zookeeper.nio.numSelectorThreads", "1",
            "zookeeper.nio.numWorkerThreads", "2",
            "zookeeper.commitProcessor.numWorkerThreads", "1");

    private static final AtomicLong FATAL_ERRORS = new AtomicLong();

    private Globals() {}

    static void apply() {
        PROPERTIES.forEach(System.getProperties()::putIfAbsent);
        QuorumPeerConfig.setStandaloneEnabled(false);
        QuorumPeerConfig.setReconfigEnabled(true);
        ServiceUtils.setSystemExitProcedure(status -> {
            FATAL_ERRORS.incrementAndGet();
            throw new IllegalStateException("The embedded ZooKeeper server gave up, with status " + status);
        });
    }

    /** How often a server has wanted to end the JVM. It is restarted instead. */
    static long fatalErrors() {
        return FATAL_ERRORS.get();
    }
}
