package dev.plait.block.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.block.VolumeException;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.Request;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The calling end of the {@link Wire} protocol, for clients and for other gateways. It belongs to one loop. */
@SuppressWarnings({"NullAway.Init", "FutureReturnValueIgnored"
}) // The channel comes before any call, and a failed write closes it.
public final class Link extends SimpleChannelInboundHandler<ByteBuf> {
    private final Map<Long, Reply> waiting = new LinkedHashMap<>();
    private Channel channel;
    private Exports.Export export;
    private long nextTag;
    private boolean flushDue;
    private @Nullable Throwable problem;

    /** Hears a reply. The payload is lent for the call. */
    public interface Reply {
        void accept(Status status, ByteBuf payload);
    }

    private Link() {}

    /** It blocks. */
    public static Link open(
            EventLoop loop,
            String address,
            @Nullable SslContext tls,
            int purpose,
            String name,
            String token,
            Duration patience) {
        InetSocketAddress target = Sockets.resolve(address);
        Link link = new Link();
        CompletableFuture<Link> greeted = new CompletableFuture<>();
        ChannelFuture connecting = new Bootstrap()
                .group(loop)
                .channel(Sockets.clientType())
                .option(ChannelOption.SO_KEEPALIVE, true)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        link.channel = channel;
                        if (tls != null) {
                            channel.pipeline()
                                    .addLast(tls.newHandler(channel.alloc(), target.getHostString(), target.getPort()));
                        }
                        int longest = Wire.REPLY_BYTES + Wire.MAX_PAYLOAD_BYTES;
                        channel.pipeline().addLast(new LengthFieldBasedFrameDecoder(longest, 9, 4), link);
                    }
                })
                .connect(target);
        connecting.addListener(connected -> {
            if (connected.isSuccess()) {
                link.greet(address, purpose, name + ":" + token, greeted);
            } else {
                greeted.completeExceptionally(unreachable(address, connected.cause()));
            }
        });
        try {
            return greeted.orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
        } catch (CompletionException e) {
            connecting.channel().close();
            throw e.getCause() instanceof VolumeException refusal ? refusal : unreachable(address, e.getCause());
        }
    }

    private static VolumeException unreachable(String address, @Nullable Throwable cause) {
        return Status.CLOSED.exception(
                "The gateway at " + address + " does not answer" + (cause == null ? "" : " (" + cause + ")")
                        + ". Check that it runs, that this is its native port, and whether it speaks TLS.");
    }

    private void greet(String address, int purpose, String text, CompletableFuture<Link> greeted) {
        call(Wire.HELLO, purpose, Wire.VERSION, 0, Unpooled.copiedBuffer(text, UTF_8), (status, payload) -> {
            if (status == Status.OK) {
                export = new Exports.Export(payload.readLong(), payload.readBoolean());
                greeted.complete(this);
            } else {
                greeted.completeExceptionally(
                        payload.isReadable()
                                ? status.exception(payload.toString(UTF_8))
                                : unreachable(address, problem));
            }
        });
    }

    public Exports.Export export() {
        return export;
    }

    public void submit(Request request, boolean durable) {
        long[] metadata = request.metadata;
        boolean reads = request.kind == Request.Kind.READ;
        ByteBuf payload = request.data.retainedSlice();
        if (metadata != null && !reads) {
            payload = Unpooled.wrappedBuffer(payload, Wire.encode(metadata));
        }
        int flags = (durable ? Wire.DURABLE : 0) | (metadata == null ? 0 : Wire.METADATA);
        call(request.kind.code, flags, request.offset, request.length, payload, (status, result) -> {
            if (status == Status.OK && result.isReadable()) {
                if (metadata != null && reads) {
                    Wire.decode(result, metadata);
                }
                request.result = result.retain();
            }
            request.done.accept(status);
        });
    }

    /** Releases the payload. */
    public void call(int kind, int flags, long offset, long length, ByteBuf payload, Reply reply) {
        if (!channel.isActive()) {
            payload.release();
            reply.accept(Status.CLOSED, Unpooled.EMPTY_BUFFER);
            return;
        }
        waiting.put(nextTag, reply);
        ByteBuf header = channel.alloc()
                .ioBuffer(Wire.REQUEST_BYTES)
                .writeLong(nextTag++)
                .writeByte(kind)
                .writeByte(flags);
        channel.write(
                header.writeLong(offset).writeLong(length).writeInt(payload.readableBytes()), channel.voidPromise());
        channel.write(payload, channel.voidPromise());
        if (!flushDue) {
            flushDue = true;
            channel.eventLoop().execute(() -> {
                flushDue = false;
                channel.flush();
            });
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
        Reply reply = requireNonNull(waiting.remove(frame.readLong()), "A reply has no request");
        Status status = Status.of(frame.readUnsignedByte());
        reply.accept(status, frame.skipBytes(Integer.BYTES).slice());
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        List<Reply> unanswered = List.copyOf(waiting.values());
        waiting.clear();
        unanswered.forEach(reply -> reply.accept(Status.CLOSED, Unpooled.EMPTY_BUFFER));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        problem = problem == null ? cause : problem;
        context.close();
    }

    /** Any thread may call it. */
    public void close() {
        channel.close();
    }
}
