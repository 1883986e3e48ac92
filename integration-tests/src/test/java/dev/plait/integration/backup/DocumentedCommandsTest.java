package dev.plait.integration.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs the page's commands in order, with its directories below a temporary one. */
class DocumentedCommandsTest extends WithStore {
    private static final Pattern BLOCK = Pattern.compile("```sh\\R(.*?)```", Pattern.DOTALL);

    @Test
    void everyCommandWorks() throws Exception {
        SharedMap.open(plait, "prices", String.class, Integer.class).putAll(Map.of("tea", 3));
        append("orders", "tea");
        append("orders", "milk");
        Files.createDirectory(path("backups"));
        List<String> commands = BLOCK.matcher(Files.readString(Programs.CHECKOUT.resolve("docs/backup.md")))
                .results()
                .flatMap(block -> block.group(1).lines())
                .toList();

        assertThat(commands).hasSizeGreaterThan(10).allMatch(command -> command.startsWith("plait "));
        for (String command : commands) {
            String[] words = Arrays.stream(command.split(" +"))
                    .skip(1)
                    .map(word -> word.equals("127.0.0.1:7410") ? "127.0.0.1:0" : word)
                    .map(word -> word.startsWith("plait://")
                            ? server.url()
                            : word.startsWith("/") ? path(word.substring(1)).toString() : word)
                    .toArray(String[]::new);
            if (command.startsWith("plait server --data ")) {
                assertServesThePrices(Path.of(words[2]));
            } else if (command.startsWith("plait mirror --url ")) {
                runUntilReady(words);
            } else {
                assertThat(succeeds((Object[]) words)).as(command).isNotEmpty();
            }
        }
    }

    private static void assertServesThePrices(Path data) {
        try (PlaitServer restored =
                        PlaitServer.builder().data(data).listen("127.0.0.1:0").start();
                Plait client = Plait.connect(restored.url())) {
            assertThat(SharedMap.open(client, "prices", String.class, Integer.class)
                            .get("tea"))
                    .isEqualTo(3);
        }
    }

    private static void runUntilReady(String[] words) throws Exception {
        List<String> command = Programs.java(Programs.THIS_JDK, "dev.plait.cli.Main");
        command.addAll(List.of(words));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            String ready = process.inputReader(UTF_8).readLine();
            assertThat(ready).matches("ready plait://\\S+ at address \\d+");
            assertThat(succeeds("map", "get", "--url", ready.split(" ", -1)[1], "prices", "tea"))
                    .contains("3");
            process.toHandle().destroy();
            assertThat(process.waitFor()).isZero();
        } finally {
            process.destroyForcibly();
        }
    }
}
