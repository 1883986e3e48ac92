package dev.plait.integration.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the shell blocks of the security page. The server is a process of its own, on a free port. */
class DocumentedCommandsTest {
    @TempDir
    Path directory;

    private Process server;
    private String address = "127.0.0.1:0";

    @AfterEach
    void stop() throws InterruptedException {
        if (server != null) {
            server.destroyForcibly().waitFor();
        }
    }

    @Test
    void eachDoesWhatThePageSays() throws Throwable {
        List<String> lines = Pattern.compile("```sh\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Programs.CHECKOUT.resolve("docs/security.md")))
                .results()
                .flatMap(block -> block.group(1).lines())
                .toList();
        assertThat(lines).anyMatch(line -> line.contains("# fails"));
        for (String line : lines) {
            String[] halves = line.split(" +# fails: ", 2);
            String[] words = Stream.of(halves[0].split(" "))
                    .map(word -> word.replace("'", "")
                            .replace("pki/", directory + "/pki/")
                            .replace("127.0.0.1:7400", address))
                    .toArray(String[]::new);
            String[] arguments = Arrays.copyOfRange(words, 1, words.length);
            if (words[0].equals("cp")) {
                Files.copy(
                        Path.of(words[1]),
                        Path.of(words[2]).resolve(Path.of(words[1]).getFileName()));
            } else if (words[0].equals("sleep")) {
                Thread.sleep(1000L * Integer.parseInt(words[1]));
            } else if (line.endsWith("&")) {
                serve(Arrays.copyOf(arguments, arguments.length - 1));
            } else if (halves.length > 1) {
                Pki.eventually(() -> {
                    Programs.Result result = Pki.run(arguments);
                    assertThat(result.err()).as(line).contains(halves[1]);
                    assertThat(result.status()).isOne();
                });
            } else {
                Programs.Result result = Pki.run(arguments);
                assertThat(result.status()).as(line + "\n" + result.err()).isZero();
            }
        }
        String token = Files.readString(directory.resolve("pki/report/token"));
        assertThat(Files.readString(directory.resolve("log")))
                .contains("Refused a connection", "has been revoked")
                .doesNotContain(token.substring(7, 40));

        ProcessBuilder status = plait("status", "--url", "plait://" + address + "?tls=pki/ops&token-env=SECRET");
        status.environment().put("SECRET", token);
        assertThat(new String(
                        status.redirectErrorStream(true)
                                .start()
                                .getInputStream()
                                .readAllBytes(),
                        UTF_8))
                .contains("The token of 'report' has been revoked")
                .doesNotContain(token.substring(7, 40));
    }

    private ProcessBuilder plait(String... arguments) {
        List<String> command = Programs.java(Programs.THIS_JDK, "dev.plait.cli.Main");
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).directory(directory.toFile());
    }

    private void serve(String[] arguments) throws IOException {
        server = plait(arguments)
                .redirectError(directory.resolve("log").toFile())
                .start();
        String ready = server.inputReader().readLine();
        assertThat(ready).as(Files.readString(directory.resolve("log"))).startsWith("ready plait://");
        address = ready.substring("ready plait://".length());
    }
}
