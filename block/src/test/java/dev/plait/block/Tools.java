package dev.plait.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Outside programs. */
final class Tools {
    static final Path CHECKOUT = Path.of(System.getProperty("plait.checkout", ".."));

    private Tools() {}

    record Result(int status, String output) {}

    /** Skips the test with the reason, except in CI. */
    static void need(boolean present, String what) {
        if (System.getenv("CI") != null) {
            assertThat(present).as("This test needs " + what).isTrue();
        }
        assumeTrue(present, "This test needs " + what);
    }

    static Result attempt(Object... command) {
        try {
            need(
                    new ProcessBuilder("sh", "-c", "command -v \"$0\"", command[0].toString())
                                    .start()
                                    .waitFor()
                            == 0,
                    command[0].toString());
            Path output = Files.createTempFile("plait-tool", ".txt");
            Process process = new ProcessBuilder(
                            Arrays.stream(command).map(Object::toString).toList())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                process.getOutputStream().close();
                return new Result(process.waitFor(), new String(Files.readAllBytes(output), UTF_8));
            } finally {
                process.destroyForcibly();
                Files.delete(output);
            }
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static String run(Object... command) {
        Result result = attempt(command);
        assertThat(result.status).as("%s said: %s", command[0], result.output).isZero();
        return result.output;
    }

    static List<String> java(Class<?> main, Object... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED"));
        command.addAll(Gateway.jvmOptions());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        Arrays.stream(arguments).forEach(argument -> command.add(argument.toString()));
        return command;
    }
}
