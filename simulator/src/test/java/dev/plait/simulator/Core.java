package dev.plait.simulator;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;

/** The processor of one loop. A task takes as much simulated time as it takes on this machine, so runs do not repeat. */
final class Core {
    /** The most that a task is charged if the simulator's own JVM has paused for garbage. */
    private static final long PAUSED_TASK = Timeline.MILLISECOND;

    private static long collectionsSeen;

    private final Timeline time;
    private final ArrayDeque<Runnable> waiting = new ArrayDeque<>();
    private long owed;
    long busyNanos;

    /** What the simulator leaves out: this machine's median times for a write and a read of a socket, and a sync. */
    record Costs(long sendNanos, long receiveNanos, long syncNanos) {
        private static final int SAMPLES = 4001;
        private static final int BYTES = 512;

        static Costs measure() throws IOException {
            long[][] nanos = new long[3][SAMPLES];
            ByteBuffer bytes = ByteBuffer.allocateDirect(BYTES);
            Path path = Files.write(Files.createTempFile("plait-sim", null), new byte[SAMPLES * BYTES]);
            try (ServerSocketChannel port = ServerSocketChannel.open()
                            .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                    SocketChannel near = SocketChannel.open(port.getLocalAddress());
                    SocketChannel far = port.accept();
                    FileChannel file = FileChannel.open(path, WRITE)) {
                near.setOption(StandardSocketOptions.TCP_NODELAY, true);
                for (int i = 0; i < SAMPLES; i++) {
                    nanos[0][i] = timeOf(() -> near.write(bytes.clear()));
                    nanos[1][i] = timeOf(() -> far.read(bytes.clear()));
                }
                for (int i = 0; i < SAMPLES; i++) {
                    file.write(bytes.clear());
                    nanos[2][i] = timeOf(() -> file.force(false));
                }
            } finally {
                Files.delete(path);
            }
            Arrays.stream(nanos).forEach(Arrays::sort);
            return new Costs(nanos[0][SAMPLES / 2], nanos[1][SAMPLES / 2], nanos[2][SAMPLES / 2]);
        }

        private interface SystemCall {
            void run() throws IOException;
        }

        private static long timeOf(SystemCall call) throws IOException {
            long start = System.nanoTime();
            call.run();
            return System.nanoTime() - start;
        }
    }

    Core(Timeline time) {
        this.time = time;
    }

    void execute(Runnable task) {
        waiting.add(task);
        if (waiting.size() == 1) {
            runNext();
        }
    }

    /** Adds to the task at hand, or to the next. */
    void charge(long nanos) {
        owed += nanos;
    }

    private static boolean hasCollected() {
        long before = collectionsSeen;
        collectionsSeen = ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .sum();
        return collectionsSeen != before;
    }

    private void runNext() {
        long start = System.nanoTime();
        waiting.element().run();
        long took = System.nanoTime() - start;
        long cost = owed + (took > PAUSED_TASK && hasCollected() ? PAUSED_TASK : took);
        owed = 0;
        busyNanos += cost;
        time.after(cost, () -> {
            waiting.remove();
            if (!waiting.isEmpty()) {
                runNext();
            }
        });
    }
}
