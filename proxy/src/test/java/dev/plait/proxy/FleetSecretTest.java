package dev.plait.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FleetSecretTest {
    private static final String TEXT = "q8Zr1mJc0vXw5TtYb3Hn7LkD2sPf9GeA4uRi6oNyWxE=";

    @TempDir
    Path directory;

    @Test
    void fileMayBeSavedInAnyUsualWay() throws IOException {
        String sealed = FleetSecret.of(TEXT).seal(new byte[] {7}, "here");
        for (byte[] saved : List.of(
                (TEXT + "\n").getBytes(UTF_8),
                ("\uFEFF " + TEXT.substring(0, 20) + "\r\n" + TEXT.substring(20) + "\r\n\r\n").getBytes(UTF_8),
                ("\uFEFF" + TEXT + "\r\n").getBytes(StandardCharsets.UTF_16LE))) {
            FleetSecret secret = FleetSecret.read(Files.write(directory.resolve("secret"), saved));
            assertThat(secret.open(sealed, "here")).contains(new byte[] {7});
            assertThat(secret.open(sealed, "there")).isEmpty();
            assertThat(secret.open(sealed.substring(0, 12), "here")).isEmpty();
        }
    }

    @Test
    void whatIsNoSecretIsRefusedAndNotRepeated() {
        Map.of("hunter2", "fewer than 32", TEXT + "\uFFFD", "not ASCII", Pki.ROOT.chainPem(), "a certificate or key")
                .forEach((text, message) -> assertThatThrownBy(() -> FleetSecret.of(text))
                        .hasMessageContaining(message)
                        .hasMessageNotContaining(text));
    }
}
