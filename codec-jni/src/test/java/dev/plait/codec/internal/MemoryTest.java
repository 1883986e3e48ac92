package dev.plait.codec.internal;

import static dev.plait.codec.Photos.bytes;
import static dev.plait.codec.Photos.join;
import static dev.plait.codec.Photos.segment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.codec.Photos;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class MemoryTest {
    @Test
    void aJobFarAheadOfTheSinkWaitsUntilThePipelineCloses() throws Exception {
        AtomicInteger made = new AtomicInteger();
        AtomicReference<Thread> worker = new AtomicReference<>();
        try (Pipeline<Integer> pipeline = new Pipeline<>(2, item -> {})) {
            pipeline.submit(out -> {
                worker.set(Thread.currentThread());
                for (int i = 0; i < 100_000; i++) {
                    out.accept(made.incrementAndGet());
                }
            });
            while (made.get() <= Pipeline.MAX_ITEMS_AHEAD || worker.get().getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
        }
        assertThat(made).hasValue(Pipeline.MAX_ITEMS_AHEAD + 1);
    }

    /** An image one block wide may be cut after every two bits. */
    @Test
    void narrowScansTakeMemoryInProportion() throws IOException {
        byte[] data = new byte[2048];
        Arrays.fill(data, (byte) 0x55);
        assertProportionate(new byte[0], data);
    }

    @Test
    void oddRestartsTakeMemoryInProportion() throws IOException {
        byte[] data = join(Collections.nCopies(8192, bytes(0xff, 0xd5)).toArray(byte[][]::new));
        assertProportionate(segment(0xdd, bytes(0, 1)), data);
    }

    /** Repeats a scan of a grey image 65,535 high, whose codes are 0 for no difference and 1 for the end of a block. */
    private static void assertProportionate(byte[] header, byte[] data) throws IOException {
        Photos.requireLibrary();
        byte[] scan = join(segment(0xda, bytes(1, 1, 0, 0, 63, 0)), data);
        byte[] file = join(
                bytes(0xff, 0xd8),
                segment(0xc0, bytes(8, 0xff, 0xff, 0, 8, 1, 1, 0x11, 0)),
                segment(0xc4, join(bytes(0x00, 1), new byte[15], bytes(0))),
                segment(0xc4, join(bytes(0x10, 2), new byte[15], bytes(1, 0))),
                header,
                join(Collections.nCopies((4 << 20) / scan.length, scan).toArray(byte[][]::new)));
        try (Window window = new Window(new ByteArrayInputStream(file))) {
            window.advance();
            long before = residentBytes();
            int[] bounds = window.search(1 << 20);

            assertThat(bounds).hasSizeGreaterThan(100);
            assertThat(residentBytes() - before).isLessThan(30L * file.length);
        }
    }

    private static long residentBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
