package dev.plait.codec;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;

/** The same cases on AVX-512. */
class VectorRsaTest extends BatchedRsaTest {
    @BeforeAll
    static void requireProcessor() throws IOException {
        Assumptions.assumeTrue(
                Files.readString(Path.of("/proc/cpuinfo")).contains("avx512ifma"),
                "This processor lacks AVX-512 IFMA.");
    }

    @Override
    BatchedRsa engine() {
        return BatchedRsa.onVectorUnit().orElseThrow();
    }
}
