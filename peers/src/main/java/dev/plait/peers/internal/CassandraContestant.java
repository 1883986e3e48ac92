package dev.plait.peers.internal;

import dev.plait.benchmarks.internal.compare.Contestant;
import dev.plait.benchmarks.internal.compare.Site;
import dev.plait.benchmarks.internal.compare.Work;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Cassandra with its commit log synced at every write, and a copy of every row on every node. */
public final class CassandraContestant implements Contestant {
    /** What Cassandra needs on Java 17. */
    private static final List<String> OPENED = Jars.opening("""
            java.base/jdk.internal.misc java.base/jdk.internal.ref java.base/sun.nio.ch java.base/java.lang.module
            java.management.rmi/com.sun.jmx.remote.internal.rmi java.rmi/sun.rmi.registry java.rmi/sun.rmi.server
            java.sql/java.sql java.base/jdk.internal.loader java.base/jdk.internal.reflect java.base/jdk.internal.math
            java.base/jdk.internal.module java.base/jdk.internal.util.jar jdk.management/com.sun.management.internal
            java.base/java.io java.base/java.nio java.base/java.lang java.base/java.lang.reflect java.base/java.util
            java.base/java.util.concurrent java.base/java.util.concurrent.atomic
            """);

    private static final String CONFIGURATION = """
            cluster_name: compare
            num_tokens: 1
            initial_token: %d
            auto_bootstrap: false
            partitioner: org.apache.cassandra.dht.Murmur3Partitioner
            endpoint_snitch: SimpleSnitch
            commitlog_sync: batch
            paxos_variant: v2
            listen_address: 127.0.0.1
            rpc_address: 127.0.0.1
            start_native_transport: true
            native_transport_port: %d
            storage_port: %d
            seed_provider:
              - class_name: org.apache.cassandra.locator.SimpleSeedProvider
                parameters:
                  - seeds: "%s"
            """;

    @Override
    public String label() {
        return "cassandra";
    }

    /** Its conditional writes cover one partition. */
    @Override
    public Set<Work> unsupported() {
        return Set.of(Work.TRANSFER);
    }

    @Override
    public Client start(Site site) throws IOException, InterruptedException {
        Path jars = Jars.of("cassandra");
        String classPath = Jars.classPath("cassandra-driver");
        for (int node = 0; node < site.nodes(); node++) {
            Path data = site.directory(node);
            long token = Long.MIN_VALUE + 1 + Long.divideUnsigned(-1, site.nodes()) * node;
            Path file = Files.writeString(
                    data.resolve("cassandra.yaml"),
                    CONFIGURATION.formatted(
                            token, site.port(node, 0), site.port(node, 1), site.each(one -> site.address(one, 1))));
            Path logging = Files.writeString(data.resolve("logback.xml"), """
                    <configuration>
                      <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%m%n</pattern></encoder></appender>
                      <root level="WARN"><appender-ref ref="out"/></root>
                    </configuration>
                    """);
            List<String> options = new ArrayList<>(OPENED);
            options.addAll(List.of(
                    "-javaagent:" + agentIn(jars),
                    "-Dcassandra-foreground=true",
                    "-Dcassandra.config=" + file.toUri(),
                    "-Dcassandra.storagedir=" + data,
                    "-Dcassandra.skip_wait_for_gossip_to_settle=0",
                    "-Dlogback.configurationFile=" + logging));
            site.startNode(
                    site.java(jars + File.separator + "*", options, "org.apache.cassandra.service.CassandraDaemon"));
        }
        return new Client(
                "dev.plait.peers.internal.CassandraRows",
                site.each(node -> site.address(node, 0)),
                classPath,
                List.of());
    }

    private static Path agentIn(Path jars) throws IOException {
        try (DirectoryStream<Path> found = Files.newDirectoryStream(jars, "jamm-*.jar")) {
            return found.iterator().next();
        }
    }
}
