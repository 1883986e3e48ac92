package dev.plait.protocol.internal.netty;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.thread.CrashHandlers;
import dev.plait.protocol.internal.wire.Frames;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A link on a TCP channel, owned by the channel's loop.
 *
 * <p>Outgoing messages gather in one array and leave in one system call at the end of the loop's turn. Incoming ones
 * are decoded one at a time, and the socket is not read while the listener refuses one; Netty's own decoders would go on
 * emitting whatever they had buffered.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a close.
final class NettyLink extends ChannelInboundHandlerAdapter implements Link {
    private static final int COALESCE_BYTES = 128 << 10;
    private static final WriteBufferWaterMark UNSENT_BYTES = new WriteBufferWaterMark(256 << 10, 1 << 20);
    /** Well above all the writes that a node has in flight. */
    private static final long MAX_EXEMPT_UNSENT_BYTES = 256L << 20;

    private static final int SMALL_BUFFER_BYTES = 4096;
    private static final long STALLED_FRAME_SECONDS = 10;

    private final Loop loop;
    private final FrameBudget budget;
    private final Backlog backlog;
    private final CrashHandlers crashes;
    private final boolean encrypted;
    private @Nullable Listener listener;
    private @Nullable ChannelHandlerContext context;
    private boolean closed;
    private boolean exempt;

    private ByteWriter out = new ByteWriter();
    private boolean flushScheduled;

    private ByteBuf in = Unpooled.EMPTY_BUFFER;
    private final byte[] smallFrame = new byte[SMALL_BUFFER_BYTES];
    private int frameLimit = Frames.GREETING_BYTES;
    private FrameBudget.@Nullable Share share;
    private @Nullable Message unread;
    private boolean paused;
    private boolean watching;
    private long received;

    NettyLink(Loop loop, FrameBudget budget, Backlog backlog, CrashHandlers crashes, boolean encrypted) {
        this.encrypted = encrypted;
        this.loop = loop;
        this.budget = budget;
        this.backlog = backlog;
        this.crashes = crashes;
    }

    void listen(Listener listener) {
        this.listener = listener;
    }

    @Override
    public void send(Message message) {
        if (closed) {
            return;
        }
        Frames.write(out, message);
        if (out.size() >= COALESCE_BYTES) {
            flush();
        } else if (!flushScheduled) {
            flushScheduled = true;
            loop.execute(() -> {
                flushScheduled = false;
                flush();
            });
        }
    }

    /** Puts a message ahead of those that wait for the connection. */
    void sendFirst(Message message) {
        ByteWriter waiting = out;
        out = new ByteWriter();
        Frames.write(out, message);
        out.raw(waiting.array(), 0, waiting.size());
    }

    private void flush() {
        if (out.size() == 0 || context == null || !context.channel().isActive()) {
            return;
        }
        int size = out.size();
        // The JDK's ciphers work on arrays.
        ByteBuf bytes =
                encrypted ? context.alloc().heapBuffer(size) : context.alloc().ioBuffer(size);
        bytes.writeBytes(out.array(), 0, size);
        if (out.array().length > 2 * COALESCE_BYTES) {
            out = new ByteWriter(SMALL_BUFFER_BYTES);
        } else {
            out.clear();
        }
        ChannelFuture written = context.writeAndFlush(bytes);
        if (!written.isSuccess()) {
            if (!exempt) {
                backlog.add(this, size);
            } else if (context.channel().bytesBeforeWritable() > MAX_EXEMPT_UNSENT_BYTES) {
                lose("it left more than " + (MAX_EXEMPT_UNSENT_BYTES >> 20) + " MiB unread", false);
            }
            written.addListener(done -> {
                backlog.remove(this, size);
                if (!done.isSuccess()) {
                    lose(describe(done.cause()), false);
                }
            });
        }
    }

    @Override
    public void exempt() {
        exempt = true;
    }

    /** Frees the unsent bytes now, and tells the listener later. */
    void shed() {
        lose("it left too much unread", false);
        // From the head of the pipeline, since TLS would wait to say goodbye.
        ChannelHandlerContext first = requireNonNull(context).pipeline().firstContext();
        (first == null ? context : first).close();
    }

    @Override
    public boolean isWritable() {
        return context != null && context.channel().isWritable();
    }

    @Override
    public long received() {
        return received;
    }

    @Override
    public void resume() {
        if (paused) {
            paused = false;
            loop.execute(this::deliver);
        }
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        flush();
        in.release();
        in = Unpooled.EMPTY_BUFFER;
        unread = null;
        releaseShare();
        if (context != null) {
            context.close();
        }
    }

    /** Closes the link and tells the listener, in a task of its own since a failed write gets here from {@link #send}. */
    void lose(String reason, boolean garbled) {
        loop.execute(() -> {
            if (!closed) {
                close();
                requireNonNull(listener).onClosed(reason, garbled);
            }
        });
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        this.context = context;
        context.channel().config().setWriteBufferWaterMark(UNSENT_BYTES);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (closed) {
            context.close();
        } else {
            flush();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        lose("the other end closed the connection", false);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        lose(describe(cause), false);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        loop.execute(() -> {
            if (!closed && isWritable()) {
                requireNonNull(listener).onWritable();
            }
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (closed) {
            bytes.release();
            return;
        }
        received += bytes.readableBytes();
        ByteBuf earlier = in;
        // The cumulator releases its arguments even when it throws.
        in = Unpooled.EMPTY_BUFFER;
        in = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(context.alloc(), earlier, bytes);
        crashes.run(this::deliver);
    }

    private void deliver() {
        while (!closed && !paused && (unread != null || decode())) {
            if (requireNonNull(listener).onMessage(requireNonNull(unread))) {
                unread = null;
                releaseShare();
            } else {
                paused = true;
            }
        }
        if (closed) {
            return;
        }
        if (in.isReadable()) {
            in.discardSomeReadBytes();
            watchPartialFrame(0);
        } else {
            in.release();
            in = Unpooled.EMPTY_BUFFER;
        }
        requireNonNull(context).channel().config().setAutoRead(wantsBytes());
    }

    private boolean wantsBytes() {
        return !paused && (share == null || share.granted());
    }

    private boolean decode() {
        if (in.readableBytes() < Integer.BYTES) {
            return false;
        }
        try {
            int size = Frames.size(in.getInt(in.readerIndex()), frameLimit);
            if (size > FrameBudget.FREE_BYTES && share == null && !exempt) {
                share = budget.claim(size, () -> loop.execute(this::deliver));
            }
            if (in.readableBytes() < size) {
                return false;
            }
            byte[] frame = size <= smallFrame.length ? smallFrame : new byte[size];
            in.readBytes(frame, 0, size);
            unread = Frames.read(frame, size);
            // Whoever has sent only a token has yet to be judged.
            frameLimit = unread instanceof Message.Token ? frameLimit : Limits.FRAME_BYTES;
            return true;
        } catch (MalformedException e) {
            if (frameLimit == Frames.GREETING_BYTES
                    && in.isReadable()
                    && in.getByte(in.readerIndex()) == Tls.HANDSHAKE_BYTE) {
                // Any answer that is not TLS shows the client its mistake.
                send(new Goodbye(Farewell.DENIED, "This node has no TLS."));
            }
            close();
            requireNonNull(listener).onClosed("the other end sent " + e.getMessage(), true);
            return false;
        }
    }

    private void releaseShare() {
        if (share != null) {
            budget.release(share);
            share = null;
        }
    }

    /** Ends a connection that stops in the middle of a frame, which would otherwise keep its memory for good. */
    private void watchPartialFrame(int stalledSeconds) {
        if (watching || !in.isReadable() || !wantsBytes()) {
            return;
        }
        watching = true;
        long before = received;
        loop.schedule(TimeUnit.SECONDS.toNanos(1), () -> {
            watching = false;
            int stalled = received == before ? stalledSeconds + 1 : 0;
            if (stalled < STALLED_FRAME_SECONDS) {
                watchPartialFrame(stalled);
            } else if (in.isReadable() && wantsBytes()) {
                lose("the other end sent half a frame and then nothing for " + STALLED_FRAME_SECONDS + " s", false);
            }
        });
    }

    /** The operating system's words, without the system call and address that Netty puts around them. */
    static String describe(Throwable failure) {
        Throwable cause = failure.getCause() instanceof IOException inner ? inner : failure;
        String message = cause.getMessage();
        return message == null ? cause.toString() : message.replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", "");
    }
}
