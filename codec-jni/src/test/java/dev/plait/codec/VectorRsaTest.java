package dev.plait.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.codec.internal.rsa.HostDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The same cases on AVX-512, whose instructions are emulated where the processor lacks them. */
class VectorRsaTest extends BatchedRsaTest {
    @Override
    BatchedRsa engine() {
        return BatchedRsa.onVectorUnit().orElseGet(() -> new BatchedRsa(HostDevice.emulatedVector()));
    }

    @Test
    void isOfferedExactlyWhereTheProcessorHasIfma() throws IOException {
        try (BatchedRsa vector = BatchedRsa.onVectorUnit().orElse(null)) {
            assertThat(vector != null)
                    .isEqualTo(Files.readString(Path.of("/proc/cpuinfo")).contains("avx512ifma"));
        }
    }

    @Test
    void backlogShrinksAsKeysGrow() {
        try (BatchedRsa rsa = engine()) {
            int processors = Runtime.getRuntime().availableProcessors();
            assertThat(rsa.backlog(key(RsaKeys.edgeKey(2048)))).isEqualTo(Math.min(65_536, 1024 * processors));
            assertThat(rsa.backlog(key(RsaKeys.edgeKey(4096)))).isEqualTo(Math.min(65_536, 128 * processors));
        }
    }
}
