package dev.plait.block;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.net.Link;
import dev.plait.block.internal.net.Sockets;
import dev.plait.block.internal.net.Tls;
import dev.plait.block.internal.net.Wire;
import dev.plait.block.internal.store.Request;
import dev.plait.block.internal.store.Request.Kind;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.ssl.SslContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A connection to one volume, in the native protocol. It is thread-safe, and no call waits. Requests that overlap take effect
 * in the order of a thread's calls. Offsets and lengths are in bytes.
 *
 * <p>A future fails with a {@link VolumeException}. It completes on the client's own thread, which must not be made to wait.
 * Leave an array alone until its request has ended.
 */
public final class VolumeClient implements AutoCloseable {
    public static final int BLOCK_BYTES = Blocks.SIZE;

    /** The most that one request reads or writes. */
    public static final int MAX_REQUEST_BYTES = Request.MAX_BYTES;

    private static final int MAX_UNFINISHED = 16384;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final EventLoopGroup group = Sockets.loops(1, "plait-volume");
    private final EventLoop loop = group.next();
    private final Semaphore room = new Semaphore(MAX_UNFINISHED);
    private final Link link;

    /** Whole blocks, and the number that was written with each. */
    public record Tagged(byte[] data, long[] metadata) {}

    /** A run of bytes that have been written, or else are a hole and read as zeroes. */
    public record Span(long offset, long length, boolean hasData) {}

    VolumeClient(String address, @Nullable SslContext tls, String name, String token) {
        try {
            link = Link.open(loop, address, tls, Wire.FOR_CLIENT, name, token, PATIENCE);
        } catch (RuntimeException e) {
            var unused = group.shutdownGracefully(0, 1, TimeUnit.SECONDS);
            throw e;
        }
    }

    /** Connects to any gateway's native port. It needs no access to the store, and it blocks. */
    public static VolumeClient connect(String address, String name, String token) {
        return new VolumeClient(address, null, name, token);
    }

    /** The same under TLS, trusting the certificates in a PEM file. */
    public static VolumeClient connect(String address, String name, String token, Path authority) {
        return new VolumeClient(address, Tls.trusting(authority), name, token);
    }

    /** As it was on connecting. */
    public long sizeBytes() {
        return link.export().sizeBytes();
    }

    public boolean isReadOnly() {
        return link.export().readOnly();
    }

    public CompletableFuture<byte[]> read(long offset, int length) {
        return send(new Request(Kind.READ, offset, length), false, ByteBufUtil::getBytes);
    }

    /** For whole blocks. One that was written without metadata has 0. */
    public CompletableFuture<Tagged> readTagged(long offset, int length) {
        Request request = new Request(Kind.READ, offset, length);
        long[] metadata = new long[Math.max(0, length / BLOCK_BYTES)];
        request.metadata = metadata;
        return send(request, false, data -> new Tagged(ByteBufUtil.getBytes(data), metadata));
    }

    /** It is durable after the next {@link #flush}. */
    public CompletableFuture<Void> write(long offset, byte[] data) {
        return send(writing(offset, data), false);
    }

    /** Writes whole blocks, each with a number of the caller's that changes together with it. */
    public CompletableFuture<Void> writeTagged(long offset, Tagged blocks) {
        Request request = writing(offset, blocks.data());
        request.metadata = blocks.metadata();
        return send(request, false);
    }

    /** Completes once it is durable. No reader and no crash sees a part of it. */
    public CompletableFuture<Void> writeAtomically(long offset, byte[] data) {
        return send(writing(offset, data), true);
    }

    /** Replaces one block if it holds the expected bytes, and says whether it did. Then it is durable. */
    public CompletableFuture<Boolean> compareAndSwap(long offset, byte[] expected, byte[] replacement) {
        Request request = new Request(Kind.SWAP, offset, expected.length);
        request.data = Unpooled.copiedBuffer(expected, replacement);
        CompletableFuture<Boolean> swapped = new CompletableFuture<>();
        submit(request, true, status -> {
            if (status == Status.OK || status == Status.MISMATCH) {
                swapped.complete(status == Status.OK);
            } else {
                swapped.completeExceptionally(status.exception(status.message));
            }
        });
        return swapped;
    }

    /** Makes a range read as zeroes, and frees its whole blocks. */
    public CompletableFuture<Void> deallocate(long offset, long length) {
        return send(new Request(Kind.DISCARD, offset, length), false);
    }

    /** Makes every write durable that has completed, on any connection. */
    public CompletableFuture<Void> flush() {
        return send(new Request(Kind.FLUSH, 0, 0), false);
    }

    /** Where a range has data, from its start on. The answer may end before the range does. */
    public CompletableFuture<List<Span>> spans(long offset, long length) {
        return send(new Request(Kind.MAP, offset, length), false, runs -> {
            List<Span> spans = new ArrayList<>();
            for (long at = offset; runs.isReadable(); ) {
                Span span = new Span(at, runs.readUnsignedInt(), runs.readInt() != 0);
                spans.add(span);
                at += span.length;
            }
            return spans;
        });
    }

    private static Request writing(long offset, byte[] data) {
        Request request = new Request(Kind.WRITE, offset, data.length);
        request.data = Unpooled.wrappedBuffer(data);
        return request;
    }

    private CompletableFuture<Void> send(Request request, boolean durable) {
        return send(request, durable, result -> true).thenRun(() -> {});
    }

    private <T> CompletableFuture<T> send(Request request, boolean durable, Function<ByteBuf, T> decode) {
        CompletableFuture<T> future = new CompletableFuture<>();
        submit(request, durable, status -> {
            if (status == Status.OK) {
                future.complete(decode.apply(request.result));
            } else {
                future.completeExceptionally(status.exception(status.message));
            }
        });
        return future;
    }

    private void submit(Request request, boolean durable, Consumer<Status> done) {
        if (!request.isWellFormed()) {
            done.accept(Status.INVALID);
            return;
        }
        if (!room.tryAcquire()) {
            throw new PlaitException(MAX_UNFINISHED + " requests are unfinished. Wait for some before making more.");
        }
        request.done = status -> {
            room.release();
            done.accept(status);
            request.result.release();
        };
        try {
            loop.execute(() -> link.submit(request, durable));
        } catch (RejectedExecutionException e) {
            request.done.accept(Status.CLOSED);
        }
    }

    /** Fails the requests that are unfinished. */
    @Override
    public void close() {
        if (!group.isShuttingDown()) {
            link.close();
            var unused = group.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }
}
