package dev.plait.integration.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.integration.process.Programs.Result;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StorageException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineTest {
    @TempDir
    Path directory;

    @Test
    void demoTellsItsStoryAndNothingElse() throws Exception {
        Result demo = Programs.plait(directory, "demo");

        assertThat(demo.err()).isEmpty();
        assertThat(demo.status()).isZero();
        List<String> lines = demo.out().lines().map(String::strip).toList();
        assertThat(lines.get(5)).as("every audit").isEqualTo("[400]");
        assertThat(lines.get(7)).as("the past").isEqualTo("[100, 100, 100, 100]");
        assertThat(lines.get(9)).as("after the restart").isEqualTo(lines.get(3));
    }

    @Test
    void serverReportsItsStatusHoldsItsDirectoryAndStopsCleanly() throws Exception {
        Path data = directory.resolve("data");
        try (ServerProcess server = ServerProcess.start(data, List.of());
                Plait plait = Plait.connect(server.url())) {
            plait.log().append("s", new byte[1]);

            assertThat(Programs.plait(directory, "status", "--url", server.url(), "--json")
                            .out())
                    .startsWith("{\"state\": \"serving\"")
                    .contains("\"epoch\": 1, \"mark\": 1,", "\"connections\": 2, \"nodes\": []}");
            assertThatThrownBy(() -> Plait.connect("file:" + data)).isInstanceOf(StorageException.class);
            assertFails(1, data.toString(), "server", "--data", data.toString(), "--listen", "127.0.0.1:0");
            String taken = server.url().substring("plait://".length());
            assertFails(1, "already in use", "server", "--data", "other", "--listen", taken);

            assertThat(server.terminate()).isZero();
            assertFails(1, "Could not reach", "status", "--url", server.url(), "--timeout", "1");
        }
        assertThat(Programs.plait(directory, "status", "--url", "file:data").out())
                .containsPattern("mark +1\\n");
    }

    @Test
    void mistakesGetOneMessageAndTheRightStatus() throws Exception {
        Files.createDirectory(directory.resolve("photos"));
        Files.writeString(directory.resolve("photos/cat.txt"), "meow");

        assertFails(2, "Missing required subcommand");
        assertFails(2, "--data", "server");
        assertFails(2, "HOST:PORT", "server", "--data", "data", "--listen", "7400");
        assertFails(2, "'\\u001b[2J' is not a Plait URL", "status", "--url", "\u001b[2J");
        assertFails(1, "no store at", "status", "--url", "file:missing");
        assertFails(1, "cat.txt", "server", "--data", "photos", "--listen", "127.0.0.1:0");
        assertThat(directory.resolve("photos").toFile().list()).containsExactly("cat.txt");
    }

    private void assertFails(int status, String message, String... arguments) throws Exception {
        Result result = Programs.plait(directory, arguments);
        assertThat(result.err()).contains(message).doesNotContain("\tat ");
        assertThat(result.out()).isEmpty();
        assertThat(result.status()).isEqualTo(status);
    }
}
