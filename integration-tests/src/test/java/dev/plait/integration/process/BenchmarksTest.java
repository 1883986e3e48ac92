package dev.plait.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only that the benchmarks work; their figures are not judged here. */
class BenchmarksTest {
    @TempDir
    Path directory;

    @Test
    void ycsbRunsAgainstRealServersAndPrintsOneLinePerFigure() throws Exception {
        Programs.Result result =
                bench("ycsb", "--workloads", "d,f", "--systems", "plait,zookeeper", "--warmup", "1", "--seconds", "1");

        assertThat(result.out().lines().filter(line -> line.contains("throughput")))
                .hasSize(4)
                .allMatch(line -> line.matches("\\{\"case\": \"[DF]/1-node\", \"system\": \"(plait|zookeeper)\","
                        + " \"metric\": \"throughput\", \"value\": [0-9.]+, \"unit\": \"op/s\"}"));
    }

    @Test
    void ycsbScansASortedMap() throws Exception {
        assertThat(bench("ycsb", "--workloads", "e", "--warmup", "1", "--seconds", "1")
                        .out())
                .contains("E/1-node");
    }

    @Test
    void objectsAreMeasured() throws Exception {
        assertThat(bench("objects", "--cases", "clients,aborts,overwrite").out())
                .contains("clients/", "false-aborts", "peak-disk");
    }

    @Test
    void streamsAreReadBackAfterAKill() throws Exception {
        assertThat(bench("streams").out()).contains("live-heap", "restart", "cold-reads");
    }

    @Test
    void locksAndWatchesAreTimed() throws Exception {
        assertThat(bench("locks").out()).contains("lock/uncontended", "lock/16-contenders", "curator");
        assertThat(bench("watches").out()).contains("call-to-listener", "cpu");
    }

    @Test
    void startupIsTimed() throws Exception {
        assertThat(bench("startup").out()).contains("first-result");
    }

    @Test
    @Tag(Programs.ALONE)
    void failoverIsTimed() throws Exception {
        assertThat(bench("failover", "--faults", "kill,term").out())
                .contains("/kill-", "/term-", "/rejoin", "\"errors\", \"value\": 0.00");
    }

    private Programs.Result bench(String... arguments) throws Exception {
        return Programs.bench(directory, arguments);
    }
}
