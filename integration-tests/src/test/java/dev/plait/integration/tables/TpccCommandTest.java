package dev.plait.integration.tables;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only that every case works; the figures are not judged here. The peers have a test of their own. */
class TpccCommandTest {
    @Test
    void everyCasePrintsItsFigures(@TempDir Path directory) throws Exception {
        Programs.Result result = Programs.bench(directory, "tpcc", "--workers", "1", "--systems", "plait");

        assertThat(result.out())
                .contains("{\"case\": \"durable/1-worker\", \"system\": \"plait\", \"metric\": \"throughput\"")
                .contains("memory/", "\"replay\"", "\"takeover\"", "lone/", "bare-tree");
    }
}
