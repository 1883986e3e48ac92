package dev.plait.integration.tools;

import static java.nio.charset.StandardCharsets.*;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.cli.Main;
import dev.plait.cli.internal.Commands;
import dev.plait.integration.process.Programs;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ConfigurationTest {
    private static final String SETTINGS =
            "# Größe\ndisk-quota = 1.5 GB  # a comment\nseeds = a:1, b:2\ndata = \"my #1 störe\"\nsync = no\n";

    @TempDir
    Path directory;

    private Path file(byte[] bytes) throws IOException {
        return Files.write(directory.resolve("plait.conf"), bytes);
    }

    private CommandLine.ParseResult parse(byte[] bytes, String... flags) throws IOException {
        List<String> line =
                new ArrayList<>(List.of("server", "--config", file(bytes).toString()));
        line.addAll(List.of(flags));
        return Commands.of(Main.class).parseArgs(line.toArray(String[]::new)).subcommand();
    }

    @Test
    void aFileWorksHoweverItWasSaved() throws IOException {
        for (byte[] saved : List.of(
                SETTINGS.getBytes(UTF_8),
                ("\ufeff" + SETTINGS.replace("\n", "\r\n")).getBytes(UTF_8),
                ("\ufeff" + SETTINGS).getBytes(UTF_16LE),
                SETTINGS.replace("\n", " \t\r  ").replace(" = ", "\t:\u00a0").getBytes(UTF_8),
                SETTINGS.replace("disk-quota", "Disk_Quota")
                        .replace("sync = no", "NO-SYNC=True")
                        .strip()
                        .getBytes(UTF_8))) {
            CommandLine.ParseResult parsed = parse(saved);
            assertThat(parsed.<Long>matchedOptionValue("--disk-quota", 0L)).isEqualTo(3L << 29);
            assertThat(parsed.<String[]>matchedOptionValue("--seeds", null)).containsExactly("a:1, b:2");
            assertThat(parsed.matchedOption("--data").stringValues())
                    .hasSize(1)
                    .allMatch(name -> name.startsWith("my #1 st"));
            assertThat(parsed.<Boolean>matchedOptionValue("--no-sync", false)).isTrue();
        }
    }

    @Test
    void aFlagOverridesTheFile() throws IOException {
        byte[] settings = "data = a\nseeds = a:1\nno-sync = yes\nallow-deploy = yes\ninsecure = no".getBytes(UTF_8);
        CommandLine.ParseResult parsed =
                parse(settings, "--no-sync", "--no-allow-deploy", "--data=b", "--seeds", "b:1", "c:1");
        assertThat(parsed.<String[]>matchedOptionValue("--seeds", null)).containsExactly("b:1", "c:1");
        assertThat(parsed.<Path>matchedOptionValue("--data", null)).hasToString("b");
        assertThat(parsed.<Boolean>matchedOptionValue("--no-sync", false)).isTrue();
        assertThat(parsed.<Boolean>matchedOptionValue("--allow-deploy", true)).isFalse();
        assertThat(parsed.hasMatchedOption("--insecure")).isFalse();
    }

    @Test
    void aMistakeIsToldWithItsLineAndTheNearestSpelling() throws IOException {
        Map<String, String> mistakes = Map.of(
                "histroy-window = 1h", "Did you mean 'history-window'?",
                "quota = 1G", "Did you mean 'disk-quota'?",
                "disk-quota = 1,5 GiBs", "Did you mean '1.5 GiB'?",
                "disk-quota = 5", "at least 1 MiB",
                "cold-after = 3 dyas", "Did you mean '3 days'?",
                "roles = sequenser", "Did you mean 'sequencer'?",
                "sync = flase", "Did you mean 'false'?",
                "listen =", "has no value",
                "[server\u001b]", "not a setting",
                "DATA = other", "set already");
        for (var mistake : mistakes.entrySet()) {
            Path file = file(("data = " + directory.resolve("data") + "\r\n\r\n" + mistake.getKey()).getBytes(UTF_8));
            Programs.Result result = Cli.run("server", "--config=" + file);
            assertThat(result.err())
                    .contains("plait.conf, line 3: ", mistake.getValue())
                    .doesNotContain("\u001b")
                    .hasLineCount(1);
            assertThat(result.status()).isEqualTo(2);
        }
        assertThat(Cli.run("server", "--config=" + file("data = störe".getBytes(ISO_8859_1)))
                        .err())
                .contains("not text in UTF-8");
        assertThat(Cli.run("server", "--config=" + directory.resolve("none")).err())
                .contains("no such file");
        assertThat(directory.resolve("data")).doesNotExist();
    }

    @Test
    void aPathIsNeverGuessedAtAndAFileOfProseIsRefused() {
        assertThatThrownBy(() -> parse("data = ~/store".getBytes(UTF_8))).hasMessageContaining("line 1: only a shell");
        assertThatThrownBy(() -> parse("data = \"my #1 störe\"".getBytes(ISO_8859_1)))
                .hasMessageContaining("not text in UTF-8");
        assertThatThrownBy(() -> parse("# A node\n\ndata = store\n".getBytes(UTF_16LE)))
                .hasMessageContaining("not text in UTF-8");
        assertThatThrownBy(() -> parse("a ".repeat(4000).getBytes(UTF_8))).hasMessageContaining("not a setting");
        assertThatThrownBy(() -> parse("a ".repeat(400_000).getBytes(UTF_8))).hasMessageContaining("over 8,192");
    }

    /** The environment overrides the page's quota. */
    @Test
    void theOperationsPageRunsAsItIsWritten() throws Exception {
        String page = Files.readString(Programs.CHECKOUT.resolve("docs/operations.md"));
        try (PortBlock ports = PortBlock.take()) {
            page = page.replace(":7400", ":" + ports.first()).replace(":7404", ":" + (ports.first() + 4));
            file(block(page, "ini").getBytes(UTF_8));
            Path launcher = Files.writeString(
                    directory.resolve("plait"),
                    Programs.java(Programs.THIS_JDK, "dev.plait.cli.Main").stream()
                            .collect(Collectors.joining("' '", "#!/bin/sh\nexec '", "' \"$@\"\n")));
            assertThat(launcher.toFile().setExecutable(true)).isTrue();
            String script =
                    "set -eo pipefail; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT; PATH=$PWD:$PATH; unset PLAIT_ADMIN\n"
                            + "export PLAIT_DISK_QUOTA=8MiB no_proxy=127.0.0.1\n" + block(page, "sh");
            Programs.Result result = Programs.run(directory, List.of("bash", "-c", script));
            assertThat(result.status()).as(result.err()).isZero();
            assertThat(result.out()).contains("ok\n", "plait_disk_quota_bytes 8388608.0", "serving");
            assertThat(directory.resolve("old segments")).isNotEmptyDirectory();
        }
    }

    private static String block(String page, String language) {
        return Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
                .matcher(page)
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.joining());
    }
}
