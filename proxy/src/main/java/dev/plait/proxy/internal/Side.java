package dev.plait.proxy.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * One of a relay's two sockets. What it reads goes to the other side, and it stops reading while that one has a backlog.
 * Its input and its output end separately, and it closes when both have:
 *
 * <pre>
 * input ends in order    the other side flushes, then ends its output in order
 * socket fails           this output ends; what had arrived is still passed on; the other output ends as cut short
 * both outputs ended     what input remains has nowhere to go, and is dropped
 * </pre>
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failures arrive in exceptionCaught.
abstract class Side extends ChannelInboundHandlerAdapter {
    final Connection connection;
    private final Outcome onReset;

    /** Null until the backend is connected. */
    @Nullable
    SocketChannel channel;

    long activeNanos = System.nanoTime();
    private boolean inputEnded;
    private boolean outputEnded;
    private boolean failed;

    Side(Connection connection, Outcome onReset) {
        this.connection = connection;
        this.onReset = onReset;
    }

    abstract Side other();

    /** Passes the input on, and does not keep it. */
    abstract void forward(ByteBuf input) throws SSLException;

    /** Queues the last bytes, if any, and then calls {@link #shutOutput}. */
    abstract void endOutput(boolean inOrder);

    /** Both outputs have ended, and this side's peer still has not finished sending. */
    abstract void onUnwantedInput();

    @Override
    public final void channelRead(ChannelHandlerContext context, Object message) throws SSLException {
        ByteBuf input = (ByteBuf) message;
        try {
            if (!inputEnded && !other().outputEnded && !connection.isOver()) {
                activeNanos = System.nanoTime();
                forward(input);
            }
        } finally {
            input.release();
        }
    }

    /** Flushes the other side, and stops reading if its socket has not taken enough. */
    final void flushOther(SocketChannel to) {
        to.flush();
        if (!to.isWritable() && !other().outputEnded) {
            setReading(false);
        }
    }

    final void setReading(boolean reading) {
        if (channel != null) {
            channel.config().setAutoRead(reading && !inputEnded);
        }
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext context) {
        if (context.channel().isWritable()) {
            activeNanos = System.nanoTime();
            other().setReading(true);
        }
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            endInput();
        }
    }

    @Override
    public final void channelInactive(ChannelHandlerContext context) {
        failed |= !inputEnded;
        onOutputEnded();
        endInput();
    }

    @Override
    public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof SSLException) {
            connection.abort(Outcome.TLS_ERROR, cause.getMessage());
        } else if (Relay.isSocketFailure(cause)) {
            connection.note(onReset, cause.getMessage());
            failed = true;
            onOutputEnded();
        } else {
            connection.onBug(cause);
        }
    }

    final void endInput() {
        if (!inputEnded) {
            inputEnded = true;
            if (!other().outputEnded && !connection.isOver()) {
                other().endOutput(!failed);
            }
            closeIfDone();
            if (channel != null && channel.isOpen()) {
                setReading(false);
            }
        }
    }

    /** Ends the output once these last bytes, and all before them, are with the kernel. */
    final void shutOutput(SocketChannel socket, ByteBuf last) {
        socket.writeAndFlush(last).addListener(written -> {
            if (written.isSuccess() && !inputEnded) {
                socket.shutdownOutput();
            }
            onOutputEnded();
        });
    }

    private void onOutputEnded() {
        if (!outputEnded) {
            outputEnded = true;
            other().setReading(true);
            closeIfDone();
            other().closeIfDone();
        }
    }

    private void closeIfDone() {
        if (channel == null || !outputEnded) {
            return;
        }
        if (inputEnded) {
            channel.close();
        } else if (other().outputEnded) {
            onUnwantedInput();
        }
    }
}
