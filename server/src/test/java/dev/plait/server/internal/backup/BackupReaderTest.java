package dev.plait.server.internal.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupReaderTest {
    @Test
    void anEpochThatNoStoreCanHaveReachedIsRefusedBeforeAnythingIsWritten(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("forged");
        try (OutputStream out = Files.newOutputStream(file)) {
            BackupWriter writer = new BackupWriter(out, UUID.randomUUID(), UUID.randomUUID(), null, 0);
            writer.onEntries(
                    List.of(new Entry(1, new Origin(1 << 30, 1, 1), 1, List.of(Part.data("s", new byte[1])))), 1);
            writer.finish(new Position(1, 1), Instant.EPOCH);
        }
        Path restored = directory.resolve("restored");
        assertThatThrownBy(() -> new Restore(Chain.of(List.of(file)), step -> {}).toEnd(restored))
                .hasMessageContaining("an entry of epoch " + (1 << 30));
        assertThat(restored).doesNotExist();
    }
}
