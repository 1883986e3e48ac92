package dev.plait.codec.internal.rsa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.codec.RsaException;
import dev.plait.codec.RsaKeys;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class BatcherTest {
    private static final KernelKey SMALL =
            KernelKey.of(RsaKeys.edgeKey(2048), false).orElseThrow();
    private static final KernelKey LARGE =
            KernelKey.of(RsaKeys.edgeKey(4096), false).orElseThrow();
    private static final byte[] BLOCK = {7};

    private final GatedDevice device = new GatedDevice();
    private final Batcher batcher = new Batcher(device);

    @AfterEach
    void close() {
        device.gate.release(100_000);
        batcher.close();
        assertThat(device.closed).isTrue();
    }

    @Test
    void batchIsWhatWaitedAndShapesTakeTurns() throws Exception {
        submit(SMALL, 1);
        assertThat(device.launches.take()).isEqualTo("1 of 2048");
        submit(SMALL, 11);
        submit(LARGE, 2);
        device.gate.release(3);
        assertThat(List.of(device.launches.take(), device.launches.take(), device.launches.take()))
                .containsExactly("8 of 2048", "2 of 4096", "3 of 2048");
        assertThat(device.blinding)
                .as("a fresh factor for each job")
                .doesNotHaveDuplicates()
                .hasSize(14);
    }

    @Test
    void fullQueueRefusesAtOnceAndClosingFailsWhatWaits() throws Exception {
        CompletableFuture<byte[]> inFlight = submit(SMALL, 1);
        device.launches.take();
        CompletableFuture<byte[]> last = submit(SMALL, Batcher.MAX_WAITING);
        assertThat(last).isNotDone();
        assertThatThrownBy(submit(SMALL, 1)::join).hasMessageContaining("waiting already");

        CompletableFuture<Void> closing = CompletableFuture.runAsync(batcher::close);
        assertThatThrownBy(last::join).hasMessageContaining("closed");
        device.gate.release();
        closing.join();
        assertThatThrownBy(inFlight::join).hasMessageContaining("unplugged");
        assertThatThrownBy(submit(SMALL, 1)::join).hasMessageContaining("closed");
    }

    private CompletableFuture<byte[]> submit(KernelKey key, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> batcher.submit(key, BLOCK))
                .toList()
                .get(count - 1);
    }

    /** One stream, whose every launch waits at the gate and then fails. */
    private static final class GatedDevice extends Device {
        final Semaphore gate = new Semaphore(0);
        final LinkedBlockingQueue<String> launches = new LinkedBlockingQueue<>();
        final List<IntBuffer> blinding = Collections.synchronizedList(new ArrayList<>());
        volatile boolean closed;

        @Override
        public String name() {
            return "gated";
        }

        @Override
        int streams() {
            return 1;
        }

        @Override
        int maxJobs() {
            return 8;
        }

        @Override
        Device.Stream openStream(int capacity) {
            int[] words = new int[capacity];
            return new Device.Stream() {
                @Override
                public IntBuffer words() {
                    return IntBuffer.wrap(words);
                }

                @Override
                public void run(KernelKey.Shape shape, int jobs, int used) {
                    for (int i = 1; i <= jobs; i++) {
                        int end = i * shape.size().jobWords();
                        blinding.add(IntBuffer.wrap(Arrays.copyOfRange(words, end - shape.size().numberWords, end)));
                    }
                    launches.add(jobs + " of " + shape.size().bits);
                    gate.acquireUninterruptibly();
                    throw new RsaException("unplugged");
                }

                @Override
                public void close() {}
            };
        }

        @Override
        void close() {
            closed = true;
        }
    }
}
