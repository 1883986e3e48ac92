package dev.plait.block.internal.device;

import dev.plait.codec.internal.io.Ring.Operation;
import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** A file or block device in plain Java: through the page cache, on a pool of threads. It releases no space. */
@Slf4j
public final class ChannelDevice implements Device.Real {
    private static final int THREADS = 16;

    private final Path path;
    private final FileChannel channel;
    private final long blocks;
    private final ExecutorService threads =
            Executors.newFixedThreadPool(THREADS, new DefaultThreadFactory("plait-device", true));

    public ChannelDevice(Path path) throws IOException {
        this.path = path;
        channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            if (channel.tryLock() == null) {
                throw new OverlappingFileLockException();
            }
            blocks = channel.size() / Blocks.SIZE;
        } catch (IOException | OverlappingFileLockException e) {
            channel.close();
            throw e instanceof IOException failure ? failure : new IOException("Another gateway has it open", e);
        }
    }

    @Override
    public long blocks() {
        return blocks;
    }

    @Override
    public Status run(Operation operation, long block, int count, @Nullable ByteBuf buffer) {
        // An interrupt of the caller would close the channel.
        return start(operation, block, count, buffer).join();
    }

    @Override
    public Device.Queue queue(EventLoop loop) {
        return (operation, block, count, buffer, done) -> {
            var unused = start(operation, block, count, buffer).thenAcceptAsync(done, loop);
        };
    }

    private CompletableFuture<Status> start(Operation operation, long block, int count, @Nullable ByteBuf buffer) {
        ByteBuffer bytes = buffer == null ? ByteBuffer.allocate(0) : buffer.nioBuffer(0, count * Blocks.SIZE);
        return CompletableFuture.supplyAsync(() -> perform(operation, block * Blocks.SIZE, bytes), threads);
    }

    private Status perform(Operation operation, long offset, ByteBuffer bytes) {
        try {
            if (operation == Operation.SYNC) {
                channel.force(false);
            }
            for (long at = offset; bytes.hasRemaining(); ) {
                int moved = operation == Operation.READ ? channel.read(bytes, at) : channel.write(bytes, at);
                if (moved < 0) {
                    throw new EOFException("It has been cut short");
                }
                at += moved;
            }
            return Status.OK;
        } catch (IOException e) {
            // Java tells the cause only in the locale's words, so the file system is asked.
            if (operation == Operation.WRITE
                    && Files.isRegularFile(path)
                    && path.toFile().getUsableSpace() < 1 << 20) {
                return Status.NO_SPACE;
            }
            log.error("{} at byte {} of {} failed: {}", operation, offset, path, e.toString());
            return Status.IO;
        }
    }

    @Override
    public void close() {
        threads.shutdown();
        try {
            channel.close();
        } catch (IOException e) {
            log.warn("{} could not be closed: {}", path, e.toString());
        }
    }
}
