package dev.plait.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Assumptions;

/** Runs programs in JVMs of their own, on this build's classes. */
public final class Programs {
    public static final Path CHECKOUT = Path.of(System.getProperty("plait.checkout"));
    public static final Path THIS_JDK = Path.of(System.getProperty("java.home"));

    /**
     * The tag of a test that counts on short deadlines being met, as leases and heartbeats do. Such tests run one at a
     * time, after the others, which run two at a time.
     */
    public static final String ALONE = "alone";

    /** A program that ends within seconds spends a third of its CPU time on optimizing, and gains nothing by it. */
    static final String SHORT_LIVED = "-XX:TieredStopAtLevel=1";

    public record Result(int status, String out, String err) {}

    private Programs() {}

    /** A second JDK, to show that programs run on the oldest and the newest alike. */
    public static Path otherJdk() {
        String home = System.getenv("PLAIT_TEST_JDK");
        require(home != null, "set PLAIT_TEST_JDK to the home of a second JDK, such as 25");
        return Path.of(home);
    }

    /** Skips the test, saying why, except in CI. */
    public static void require(boolean available, String how) {
        if (!available && System.getenv("CI") == null) {
            System.err.println("Skipped: " + how);
            Assumptions.abort(how);
        }
        assertThat(available).as(how).isTrue();
    }

    public static List<String> java(Path jdk, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(jdk.resolve("bin/java").toString(), SHORT_LIVED, "-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        return command;
    }

    public static Result plait(Path directory, String... arguments) throws Exception {
        List<String> command = java(THIS_JDK, "dev.plait.cli.Main");
        command.addAll(List.of(arguments));
        return run(directory, command);
    }

    /** Runs a benchmark briefly, to see that it works. It has to succeed; its figures mean nothing. */
    public static Result bench(Path directory, String... arguments) throws Exception {
        ProcessBuilder program = new ProcessBuilder(java(THIS_JDK, "dev.plait.benchmarks.Main"));
        program.command().addAll(List.of(arguments));
        program.command().addAll(List.of("--quick", "--json"));
        // For the servers and clients that it starts.
        program.environment().put("JDK_JAVA_OPTIONS", SHORT_LIVED);
        Result result = run(directory, program);
        assertThat(result.status()).as(result.err()).isZero();
        return result;
    }

    public static Result run(Path directory, List<String> command) throws Exception {
        return run(directory, new ProcessBuilder(command));
    }

    private static Result run(Path directory, ProcessBuilder program) throws Exception {
        Path out = Files.createTempFile(directory, "out", ".txt");
        Path err = Files.createTempFile(directory, "err", ".txt");
        Process process = program.directory(directory.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
        try {
            assertThat(process.waitFor(150, TimeUnit.SECONDS))
                    .as("ended in time")
                    .isTrue();
            return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            process.destroyForcibly();
        }
    }
}
