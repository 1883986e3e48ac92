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
    void ycsbRunsAgainstARealServerAndPrintsOneLinePerFigure() throws Exception {
        Programs.Result result = bench("ycsb", "--workloads", "f", "--warmup", "1", "--seconds", "1");

        assertThat(result.out().lines().filter(line -> line.contains("throughput")))
                .singleElement()
                .matches(line -> line.matches("\\{\"case\": \"F/1-node\", \"system\": \"plait\","
                        + " \"metric\": \"throughput\", \"value\": [0-9.]+, \"unit\": \"op/s\"}"));
    }

    @Test
    void storesAreComparedAndDrawn() throws Exception {
        Path chart = directory.resolve("chart.svg");
        String figures = bench(
                        "compare", "--workloads", "e,transfer,f_named,transfer_named", "--chart", chart.toString())
                .out();

        assertThat(figures)
                .contains("E/1-node", "zookeeper", "to-best-durable", "machine/sync")
                .doesNotContain("failed-calls");
        assertThat(chart).content().contains(">transfer/1-node<", ">zookeeper<");
    }

    @Test
    void thePapersExperimentsRun() throws Exception {
        assertThat(bench("paper", "--figures", "7,13,17").out())
                .contains("fig7/8-streams", "fig13/local", "the-paper", "clear-and-size");
    }

    @Test
    void growthAndOverloadAreMeasured() throws Exception {
        assertThat(bench("scaling").out()).contains("streams/200", "cost-growth", "rate-kept");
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

    @Test
    void soakAndOverheadsRun() throws Exception {
        assertThat(Programs.bench(directory, "soak").out()).contains("node-direct", "\"errors\", \"value\": 0.00");
        assertThat(Programs.bench(directory, "overheads", "--cases", "tls").out())
                .contains("tls/with", "\"cost\"");
    }
}
