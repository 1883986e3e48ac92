package dev.plait.integration.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.cli.internal.Durations;
import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerOptionsTest {
    @TempDir
    Path directory;

    @Test
    void timesAreReadAsPeopleWriteThem() {
        assertThat(Stream.of("90m", "1h30m", "1.5h", " 1 Hour, 30 min ", "5400s", "5400000ms", "PT1H30M")
                        .map(new Durations()::convert))
                .containsOnly(Duration.ofMinutes(90));
        assertThat(Stream.of("0", "1w", "7 days").map(new Durations()::convert))
                .containsExactly(Duration.ZERO, Duration.ofDays(7), Duration.ofDays(7));
    }

    @Test
    void wrongValuesAreWrongUsageAndStartNothing() {
        for (List<String> command : List.of(List.of("server"), List.of("cluster", "local"))) {
            for (String option : List.of(
                    "--history-window=10",
                    "--history-window=-1m",
                    "--history-window=1h30",
                    "--history-window=",
                    "--history-window=99999d",
                    "--history-window=999999999999w",
                    "--view-memory=0",
                    "--view-memory=half")) {
                List<String> line = new ArrayList<>(command);
                line.addAll(List.of("--data", directory.resolve("data").toString(), option));
                Programs.Result result = Cli.run(line.toArray(String[]::new));
                assertThat(result.status()).as(option).isEqualTo(2);
                assertThat(result.err().lines().findFirst().orElseThrow()).contains(option.split("=", -1)[0]);
            }
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void localClusterGivesItsNodesTheWindowAndTheirCredentials() throws Exception {
        String ca = "--ca=" + directory.resolve("ca");
        Path node = directory.resolve("node");
        Path ops = directory.resolve("ops");
        assertThat(List.of(
                        Cli.run("certs", "init", ca),
                        Cli.run("certs", "issue", "node", ca, "--out=" + node, "--node", "--host=127.0.0.1"),
                        Cli.run("certs", "issue", "ops", ca, "--out=" + ops, "--admin=*")))
                .allMatch(result -> result.status() == 0);
        Process cluster = new ProcessBuilder(Programs.java(
                        Programs.THIS_JDK,
                        "dev.plait.cli.Main",
                        "cluster",
                        "local",
                        "--nodes",
                        "2",
                        "--port",
                        "0",
                        "--history-window",
                        "1s",
                        "--view-memory",
                        "64M",
                        "--tls",
                        node.toString()))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String url = cluster.inputReader().readLine().substring("ready ".length());
        try (Plait plait = Plait.builder(url).tls(ops).connect()) {
            assertThatThrownBy(() -> Plait.connect(url)).hasMessageContaining("certificate is missing");
            SharedMap.open(plait, "map", String.class, String.class);
            plait.delete("map");
            WithServer.eventually(
                    "its space is freed",
                    () -> plait.log().streams("object:map", "", 1).isEmpty());
        } finally {
            cluster.destroy();
            cluster.waitFor();
        }
    }
}
