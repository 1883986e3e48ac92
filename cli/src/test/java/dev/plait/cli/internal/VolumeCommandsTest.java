package dev.plait.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.cli.Main;
import dev.plait.server.PlaitServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VolumeCommandsTest {
    @TempDir
    Path directory;

    private String url;

    private String volume(int status, Object... words) {
        StringWriter said = new StringWriter();
        PrintWriter out = new PrintWriter(said);
        String[] arguments = Stream.of(new Object[] {"volume"}, words, new Object[] {"--url", url})
                .flatMap(Arrays::stream)
                .map(Object::toString)
                .toArray(String[]::new);
        assertThat(Commands.of(Main.class).setOut(out).setErr(out).execute(arguments))
                .as(said::toString)
                .isEqualTo(status);
        return said.toString();
    }

    /** Through the launcher, which has to give the JVM its options. */
    private Process nbd() throws IOException {
        String launcher = System.getProperty("plait.checkout") + "/bin/java.bash";
        ProcessBuilder nbd = new ProcessBuilder(
                "bash",
                "-c",
                "source \"$0\"; find_java; run_java \"$@\"",
                launcher,
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "nbd",
                "--url",
                url,
                "--data",
                directory.resolve("gateway").toString(),
                "--listen",
                "127.0.0.1:0");
        nbd.environment().put("PLAIT_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        nbd.environment()
                .put("JAVA_HOME", System.getenv().getOrDefault("PLAIT_TEST_JDK", System.getProperty("java.home")));
        return nbd.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }

    @Test
    void anImageGoesThroughEveryCommand() throws Exception {
        byte[] content = new byte[1 << 20];
        new Random(1).nextBytes(content);
        Path image = Files.write(directory.resolve("image"), content);
        Path copy = directory.resolve("copy");
        try (PlaitServer server = PlaitServer.builder()
                .data(directory.resolve("store"))
                .listen("127.0.0.1:0")
                .sync(false)
                .start()) {
            url = server.url();
            assertThat(volume(0, "ls")).isEmpty();
            assertThat(volume(0, "create", "big", "--size", "1G", "--replicated"))
                    .isEqualTo("big\t1073741824\treplicated\twritable\t-\n");
            assertThat(volume(1, "import", "disk", image)).contains("plait nbd");
            Process nbd = nbd();
            try {
                String ready = nbd.inputReader(UTF_8).readLine();
                assertThat(ready).startsWith("ready nbd://127.0.0.1:");
                volume(0, "import", "disk", image, "--limit", 5000);
                assertThat(volume(1, "import", "other", Files.write(directory.resolve("qcow"), new byte[] {
                            'Q', 'F', 'I', -5
                        })))
                        .contains("qemu-img convert");
                volume(0, "snapshot", "disk", "monday");
                volume(0, "clone", "monday", "trial");
                assertThat(volume(1, "resize", "disk", "--size", "4K")).contains("--shrink");
                volume(0, "resize", "disk", "--size", "4K", "--shrink");
                volume(0, "migrate", "disk", "--to", ready.substring("ready ".length()));
                assertThat(volume(0, "share", "disk", "--weight", 3, "--json"))
                        .contains("\"limit\": 5000, \"weight\": 3");
                String token =
                        volume(0, "token", "disk", "--read-only", "--for", "1h").strip();
                volume(0, "revoke", "disk", token);
                assertThat(volume(1, "revoke", "disk", token)).contains("no such token");
                volume(1, "rm", "monday", "nothing");
                volume(0, "rm", "disk", "big");
                volume(0, "export", "trial", copy);
                assertThat(copy).hasSameBinaryContentAs(image);
                assertThat(volume(1, "export", "trial", copy)).contains("--force");
                assertThat(volume(0, "ls").lines().map(line -> line.split("\t", -1)[0]))
                        .containsExactly("monday", "trial");
                nbd.toHandle().destroy();
                assertThat(nbd.waitFor()).isZero();
            } finally {
                nbd.destroyForcibly();
            }
        }
    }
}
