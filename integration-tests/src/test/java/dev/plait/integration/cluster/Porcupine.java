package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Builds and runs the checker in {@code integration-tests/porcupine}. */
final class Porcupine {
    private static final Path MODULE = Programs.CHECKOUT.resolve("integration-tests");
    private static final Path PROGRAM = MODULE.resolve("target/porcupine");
    private static boolean built;

    private Porcupine() {}

    /** Skips the test where there is no Go, except in CI. */
    static synchronized void require() throws Exception {
        if (built) {
            return;
        }
        Programs.require(
                Arrays.stream(System.getenv("PATH").split(":", -1))
                        .anyMatch(dir -> Files.isExecutable(Path.of(dir, "go"))),
                "install Go, which builds the Porcupine checker");
        Programs.Result build = Programs.run(
                PROGRAM.getParent(),
                List.of("sh", "-c", "cd ../porcupine && go build -buildvcs=false -o ../target/porcupine ."));
        assertThat(build.status()).as(build.err()).isZero();
        built = true;
    }

    static void assertAccepts(List<History.Event> history) throws Exception {
        assertVerdict(history, 0);
    }

    static void assertRejects(List<History.Event> history) throws Exception {
        assertVerdict(history, 1);
    }

    private static void assertVerdict(List<History.Event> history, int status) throws Exception {
        require();
        Path file = Files.createTempFile(PROGRAM.getParent(), "history", ".jsonl");
        Files.write(file, history.stream().map(History.Event::json).toList());
        Programs.Result check =
                Programs.run(PROGRAM.getParent(), List.of("sh", "-c", "./porcupine < " + file.getFileName()));
        assertThat(check.status())
                .as("%s%s on %s", check.out(), check.err(), file)
                .isEqualTo(status);
        Files.delete(file);
    }
}
