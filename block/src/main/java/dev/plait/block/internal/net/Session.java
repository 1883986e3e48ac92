package dev.plait.block.internal.net;

import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.Request;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway's connections have in common, whatever they speak: they stop reading while too much is unanswered, send a
 * turn's replies together, and move to the loop that owns their volume.
 */
@Slf4j
@RequiredArgsConstructor
@SuppressWarnings({"NullAway.Init", "FutureReturnValueIgnored"
}) // Netty sets the context, and a failed write closes the channel.
abstract class Session extends ChannelInboundHandlerAdapter {
    private static final int MAX_REQUESTS = 256;
    private static final int MAX_BYTES = 64 << 20;
    private static final int HANDSHAKE_SECONDS = 60;

    private final Budget budget;
    ChannelHandlerContext context;

    private ByteBuf input = Unpooled.EMPTY_BUFFER;
    private Exports.@Nullable Held held;
    private io.netty.util.concurrent.ScheduledFuture<?> deadline;
    private int requests;
    private long bytes;

    /** What is still to come of a request that was too large. */
    private long skip;

    private boolean waiting;
    private boolean processing;
    private boolean flushDue;
    private boolean finishing;

    /** Handles the next message and returns true, or returns false if it has not all come. */
    abstract boolean step(ByteBuf in);

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        context = added;
        deadline = added.executor().schedule(() -> added.channel().close(), HANDSHAKE_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public final void channelRead(ChannelHandlerContext unused, Object message) {
        if (finishing) {
            ((ByteBuf) message).release();
            return;
        }
        input = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), input, (ByteBuf) message);
        process();
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext unused) {
        process();
    }

    @Override
    public final void channelInactive(ChannelHandlerContext unused) {
        deadline.cancel(false);
        process();
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext unused, Throwable failure) {
        if (failure instanceof IOException || failure instanceof DecoderException) {
            log.debug("The connection from {} has failed: {}", context.channel().remoteAddress(), failure.toString());
        } else {
            log.error("The connection from {} has failed.", context.channel().remoteAddress(), failure);
        }
        finishing = true;
        context.close();
    }

    /** A connection may always have one request, so that no other can shut it out. */
    private boolean isReady() {
        if (waiting || finishing) {
            return false;
        }
        if (held == null) {
            return context.channel().isWritable();
        }
        return requests == 0 || (requests < MAX_REQUESTS && bytes < MAX_BYTES && !budget.isSpent());
    }

    private void process() {
        if (processing) {
            return;
        }
        processing = true;
        try {
            while (input.isReadable() && isReady()) {
                int skipped = (int) Math.min(skip, input.readableBytes());
                skip -= skipped;
                if (!step(input.skipBytes(skipped))) {
                    break;
                }
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            exceptionCaught(context, e);
        } finally {
            processing = false;
        }
        // Requests that came before a close are still carried out.
        boolean over =
                requests == 0 && !waiting && (finishing || !context.channel().isActive());
        if (over || !input.isReadable()) {
            input.release();
            input = Unpooled.EMPTY_BUFFER;
        } else if (input.refCnt() == 1) {
            input.discardSomeReadBytes();
        }
        if (over) {
            end();
        } else if (isReady() != context.channel().config().isAutoRead()) {
            context.channel().config().setAutoRead(isReady());
        }
    }

    private void end() {
        finishing = true;
        if (held != null) {
            held.close();
            held = null;
        }
        if (context.channel().isActive()) {
            context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        }
    }

    /** Takes no more messages, and closes once all have been answered. */
    final void finish() {
        finishing = true;
    }

    final void skip(long count) {
        skip = count;
    }

    final InetAddress peer() {
        return ((InetSocketAddress) context.channel().remoteAddress()).getAddress();
    }

    /** Takes no message until the gateway has answered. */
    final <T> void await(CompletableFuture<T> answer, Consumer<T> granted, Consumer<PlaitException> refused) {
        waiting = true;
        answer.whenCompleteAsync(
                (value, failure) -> {
                    if (failure != null) {
                        resume(() -> refused.accept(explain(failure)));
                    } else if (value instanceof Exports.Held next) {
                        moveTo(next, () -> resume(() -> granted.accept(value)));
                    } else {
                        resume(() -> granted.accept(value));
                    }
                },
                context.executor());
    }

    private static PlaitException explain(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof PlaitException foreseen) {
            return foreseen;
        }
        log.error("A client's request has failed.", failure);
        return new PlaitException("The gateway has failed. See its log.");
    }

    private void resume(Runnable first) {
        waiting = false;
        first.run();
        process();
    }

    private void moveTo(Exports.Held next, Runnable moved) {
        Channel channel = context.channel();
        deadline.cancel(false);
        Runnable arrive = () -> {
            held = next;
            next.onEnd(() -> {
                finish();
                channel.close();
            });
            moved.run();
        };
        if (next.loop().inEventLoop()) {
            arrive.run();
        } else {
            channel.deregister()
                    .addListener(left -> next.loop()
                            .register(channel)
                            .addListener(came -> next.loop().execute(arrive)));
        }
    }

    /** Counts a request until its {@link #reply} has been sent. */
    final void begin(long size) {
        requests++;
        bytes += size;
        budget.add(size);
    }

    /** Releases both buffers. */
    final void reply(long size, ByteBuf header, ByteBuf body) {
        ByteBuf last = body.isReadable() ? body : header;
        if (body.isReadable()) {
            context.write(header);
        } else {
            body.release();
        }
        context.write(last).addListener(sent -> {
            requests--;
            bytes -= size;
            budget.add(-size);
            if (!sent.isSuccess()) {
                context.close();
            }
            process();
        });
        if (!flushDue) {
            flushDue = true;
            context.executor().execute(() -> {
                flushDue = false;
                context.flush();
            });
        }
    }

    /** Carries out a request, and releases its data. */
    static void run(Exports.Attached volume, Request request, boolean durable, Consumer<Status> done) {
        request.done = status -> {
            request.data.release();
            if (status == Status.OK && durable && request.kind.changes) {
                run(volume, new Request(Request.Kind.FLUSH, 0, 0), false, done);
            } else {
                done.accept(status);
            }
        };
        volume.submit(request);
    }

    /** The memory that a request takes. */
    static long sizeOf(Request request) {
        return request.kind == Request.Kind.READ && request.isWellFormed()
                ? request.length
                : request.data.readableBytes();
    }
}
