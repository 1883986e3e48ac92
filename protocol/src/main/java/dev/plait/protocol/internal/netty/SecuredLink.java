package dev.plait.protocol.internal.netty;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Token;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.tls.CredentialException;
import dev.plait.protocol.internal.tls.Pass;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSession;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * A link under TLS. Its listener gets no message until the other end has proved who it is, and loses the link within a
 * second once that proof has expired or been revoked. Owned by the loop.
 */
@RequiredArgsConstructor
final class SecuredLink implements Link, Link.Listener {
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Tls tls;
    private final NettyLink wire;

    private @Nullable Listener listener;
    private @Nullable Channel accepted;
    private @Nullable SslHandler handler;
    private @Nullable String token;
    private @Nullable Pass pass;
    /** Why this end has refused the node that it dialed. */
    private @Nullable String distrust;

    private boolean closed;

    void listen(Listener listener) {
        this.listener = listener;
        wire.listen(this);
    }

    /** The handler for a port's channel. A client without TLS gets past it, so that it can be told what it lacks. */
    ChannelHandler accepting(Channel channel) {
        accepted = channel;
        tls.addStranger(wire);
        var unused = channel.closeFuture().addListener(done -> tls.removeStranger(wire));
        return new ByteToMessageDecoder() {
            @Override
            protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
                if (in.getByte(in.readerIndex()) == Tls.HANDSHAKE_BYTE) {
                    handler = tls.handler(tls.credentials.newServingEngine());
                    context.pipeline().replace(this, null, handler);
                } else {
                    context.pipeline().remove(this);
                }
            }
        };
    }

    /** The handler for a dialed channel. It holds everything back, the token too, until the node has been accepted. */
    ChannelHandler dialing(Endpoint to) {
        SslHandler made = tls.handler(tls.credentials.newDialingEngine(to));
        handler = made;
        String own = tls.credentials.token();
        if (own != null) {
            wire.sendFirst(new Token(own));
        }
        var unused = made.handshakeFuture().addListener(done -> distrust = distrustIn(done.cause()));
        return made;
    }

    private static @Nullable String distrustIn(@Nullable Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CredentialException) {
                return cause.getMessage();
            } else if (cause instanceof NotSslRecordException) {
                return "It does not speak TLS. Start the server with --tls, or connect without.";
            }
        }
        return null;
    }

    @Override
    public boolean onMessage(Message message) {
        if (pass == null) {
            if (message instanceof Token first && token == null) {
                token = first.secret();
                return true;
            }
            try {
                pass = identify();
                tls.removeStranger(wire);
                recheckLater(pass);
            } catch (CredentialException e) {
                dismiss(Farewell.DENIED, String.valueOf(e.getMessage()));
                return true;
            }
        }
        return requireNonNull(listener).onMessage(message);
    }

    private Pass identify() throws CredentialException {
        if (handler == null) {
            throw new CredentialException("The certificate is missing: this node requires TLS. Add ?tls=DIR to a"
                    + " client's URL, or --tls DIR to a node's command.");
        }
        SSLSession session = handler.engine().getSession();
        return accepted == null ? tls.credentials.dialed(session) : tls.credentials.admit(session, token);
    }

    private void recheckLater(Pass shown) {
        tls.loop.schedule(RECHECK_NANOS, () -> {
            if (!closed) {
                String lapse = shown.lapse();
                if (lapse == null) {
                    recheckLater(shown);
                } else {
                    // It may well have a newer one by now.
                    dismiss(Farewell.RETRY, lapse);
                }
            }
        });
    }

    private void dismiss(Farewell farewell, String reason) {
        if (accepted != null) {
            tls.warnOfRefusal(accepted.remoteAddress(), reason);
            wire.send(new Goodbye(farewell, reason));
        }
        close();
        requireNonNull(listener).onClosed(reason, false);
    }

    @Override
    public void onWritable() {
        requireNonNull(listener).onWritable();
    }

    @Override
    public void onClosed(String reason, boolean garbled) {
        if (distrust != null) {
            var unused = requireNonNull(listener).onMessage(new Goodbye(Farewell.DENIED, distrust));
        }
        if (!closed) {
            closed = true;
            requireNonNull(listener).onClosed(reason, garbled);
        }
    }

    @Override
    public Principal principal() {
        return requireNonNull(pass, "no message has come yet").principal();
    }

    @Override
    public void send(Message message) {
        wire.send(message);
    }

    @Override
    public boolean isWritable() {
        return wire.isWritable();
    }

    @Override
    public void resume() {
        wire.resume();
    }

    @Override
    public long received() {
        return wire.received();
    }

    @Override
    public void exempt() {
        wire.exempt();
    }

    @Override
    public void close() {
        closed = true;
        wire.close();
    }
}
