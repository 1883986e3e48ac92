package dev.plait.integration.cluster;

import dev.plait.integration.process.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a directory, and ends whatever it started. */
@Timeout(value = 6, unit = TimeUnit.MINUTES)
@Tag(Programs.ALONE)
abstract class WithCluster {
    @BeforeAll
    static void requireLinux() {
        Programs.require(OS.LINUX.isCurrentOs(), "run on Linux, which has many loopback addresses");
    }

    @TempDir
    Path directory;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private String name;

    @BeforeEach
    void noteName(TestInfo test) {
        name = test.getTestMethod().orElseThrow().getName();
    }

    @AfterEach
    void stopAll() throws Exception {
        for (AutoCloseable resource : started) {
            resource.close();
        }
    }

    <T extends AutoCloseable> T closeLater(T resource) {
        started.push(resource);
        return resource;
    }

    Cluster cluster() throws IOException {
        return closeLater(new Cluster(directory, name, false));
    }

    Cluster relayedCluster() throws IOException {
        return closeLater(new Cluster(directory, name, true));
    }

    /** One client for each of the nodes, which is all that it is told of the cluster. */
    Load load(Cluster cluster, int... nodes) throws Exception {
        Porcupine.require();
        Load load =
                closeLater(new Load(Arrays.stream(nodes).mapToObj(cluster::url).toList()));
        load.awaitProgress();
        return load;
    }

    Programs.Result plait(String... arguments) throws Exception {
        return Programs.plait(directory, arguments);
    }
}
