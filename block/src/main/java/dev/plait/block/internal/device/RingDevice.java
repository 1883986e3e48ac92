package dev.plait.block.internal.device;

import static java.util.Objects.requireNonNull;

import dev.plait.codec.internal.io.Ring;
import dev.plait.codec.internal.io.Ring.Operation;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import lombok.AllArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * A file, block device or NVMe namespace through io_uring. Each loop has a ring, which it enters once a turn and watches
 * with the epoll that watches its sockets.
 *
 * <p>The kernel hands a buffered write to a thread of its own, which takes several times as long as copying it into the page
 * cache. So a loop makes those itself, until one is slow: then the cache is pushing back, and the ring has them for a while.
 */
@Slf4j
public final class RingDevice implements Device.Real {
    private static final int ENOSPC = 28;
    private static final int EDQUOT = 122;

    private static final long SLOW_WRITE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** A loop loses at most a part in this many of its time to slow writes. */
    private static final int PATIENCE_FACTOR = 50;

    private final Path path;
    private final boolean cached;
    private final Ring.Disk disk;
    private final RingQueue blocking;
    private final List<RingQueue> queues = new ArrayList<>();

    public RingDevice(Path path, boolean direct) throws IOException {
        this.path = path;
        cached = !direct && Files.isRegularFile(path);
        disk = new Ring.Disk(path, direct);
        try {
            blocking = new RingQueue(null);
        } catch (IOException e) {
            disk.close();
            throw e;
        }
    }

    @Override
    public long blocks() {
        return disk.bytes() / Blocks.SIZE;
    }

    @Override
    public synchronized Status run(Operation operation, long block, int count, @Nullable ByteBuf buffer) {
        CompletableFuture<Status> result = new CompletableFuture<>();
        blocking.submit(operation, block, count, buffer, result::complete);
        blocking.finish();
        return result.join();
    }

    @Override
    public synchronized Device.Queue queue(EventLoop loop) throws IOException {
        RingQueue queue = new RingQueue(Loop.of(loop));
        queues.add(queue);
        ((IoEventLoop) loop).register(queue).syncUninterruptibly().getNow().submit(EpollIoOps.EPOLLIN);
        return queue;
    }

    @Override
    public synchronized void close() {
        queues.forEach(queue -> queue.ring.close());
        blocking.ring.close();
        disk.close();
    }

    @AllArgsConstructor
    private static final class Work {
        final Operation operation;
        long offset;
        final int length;
        final @Nullable ByteBuffer bytes;
        final Consumer<Status> done;
    }

    private final class RingQueue implements Device.Queue, EpollIoHandle, Ring.Listener {
        private final Ring ring = new Ring(disk);
        private final FileDescriptor descriptor = new FileDescriptor(ring.descriptor());
        /** Null for the ring that callers wait on. */
        private final @Nullable Loop loop;

        private final ArrayDeque<Work> waiting = new ArrayDeque<>();
        private final @Nullable Work[] running = new Work[Ring.DEPTH];
        private final int[] freeTags = IntStream.range(0, Ring.DEPTH).toArray();
        private int free = Ring.DEPTH;
        private boolean due;
        private boolean inTask;
        private long cautiousUntil = System.nanoTime();

        RingQueue(@Nullable Loop loop) throws IOException {
            this.loop = loop;
        }

        @Override
        public void submit(
                Operation operation, long block, int count, @Nullable ByteBuf buffer, Consumer<Status> done) {
            int length = count * Blocks.SIZE;
            waiting.add(new Work(
                    operation, block * Blocks.SIZE, length, buffer == null ? null : buffer.nioBuffer(0, length), done));
            turnSoon();
        }

        private void turnSoon() {
            if (loop == null || due || waiting.isEmpty()) {
                return;
            }
            due = true;
            // Completions start more work. Unless that waits for the next turn, a long backlog keeps the sockets
            // unread.
            if (inTask) {
                loop.later(0, this::turnAsTask);
            } else {
                loop.execute(this::turnAsTask);
            }
        }

        private void turnAsTask() {
            due = false;
            inTask = true;
            try {
                turn(false);
            } finally {
                inTask = false;
            }
        }

        private void turn(boolean wait) {
            try {
                while (free > 0 && !waiting.isEmpty()) {
                    Work work = waiting.remove();
                    int tag = freeTags[--free];
                    running[tag] = work;
                    start(work, tag);
                }
                ring.turn(wait && free < Ring.DEPTH, this);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private void start(Work work, int tag) throws IOException {
            long start = cached && work.operation == Operation.WRITE ? System.nanoTime() : cautiousUntil;
            if (start - cautiousUntil <= 0) {
                ring.prepare(work.operation, work.offset, work.bytes, work.length, tag);
                return;
            }
            int result = disk.writeNow(work.offset, requireNonNull(work.bytes));
            long took = System.nanoTime() - start;
            if (took > SLOW_WRITE_NANOS) {
                cautiousUntil = start + PATIENCE_FACTOR * took;
            }
            onCompletion(tag, result);
        }

        void finish() {
            while (free < Ring.DEPTH || !waiting.isEmpty()) {
                turn(true);
            }
        }

        @Override
        public void onCompletion(int tag, int result) {
            Work work = requireNonNull(running[tag]);
            running[tag] = null;
            freeTags[free++] = tag;
            ByteBuffer bytes = work.bytes;
            if (bytes != null && result > 0 && result < bytes.remaining()) {
                bytes.position(bytes.position() + result);
                work.offset += result;
                waiting.add(work);
                turnSoon();
                return;
            }
            turnSoon();
            try {
                work.done.accept(statusOf(work, result));
            } catch (RuntimeException e) {
                // The other completions have left the ring already.
                log.error("A completion could not be handled.", e);
            }
        }

        private Status statusOf(Work work, int result) {
            if (result == (work.bytes == null ? 0 : work.bytes.remaining())) {
                return Status.OK;
            }
            if (result == -ENOSPC || result == -EDQUOT) {
                return Status.NO_SPACE;
            }
            if (work.operation != Operation.RELEASE) {
                log.error("{} at byte {} of {} failed with errno {}.", work.operation, work.offset, path, -result);
            }
            return Status.IO;
        }

        @Override
        public FileDescriptor fd() {
            return descriptor;
        }

        @Override
        public void handle(IoRegistration registration, IoEvent event) {
            turn(false);
        }

        /** The loop is ending, and the kernel must be done with its buffers. */
        @Override
        public void close() {
            finish();
        }
    }
}
