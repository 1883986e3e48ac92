package dev.plait.proxy.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers one HTTP request on each connection that it is given. */
@SuppressWarnings("FutureReturnValueIgnored") // Every path ends in a close.
final class MetricsPage implements Consumer<SocketChannel> {
    private static final int MAX_CLIENTS = 64;
    private static final int PATIENCE_SECONDS = 10;

    private final Supplier<String> metrics;
    private final Semaphore clients = new Semaphore(MAX_CLIENTS);

    MetricsPage(Supplier<String> metrics) {
        this.metrics = metrics;
    }

    @Override
    public void accept(SocketChannel client) {
        if (!clients.tryAcquire()) {
            client.close();
            return;
        }
        Future<?> timer = client.eventLoop().schedule(() -> client.close(), PATIENCE_SECONDS, TimeUnit.SECONDS);
        client.closeFuture().addListener(closed -> {
            timer.cancel(false);
            clients.release();
        });
        client.pipeline().addLast(new HttpServerCodec(), new SimpleChannelInboundHandler<HttpRequest>() {
            private boolean answered;

            @Override
            protected void channelRead0(ChannelHandlerContext context, HttpRequest request) {
                if (!answered) {
                    answered = true;
                    client.config().setAutoRead(false);
                    context.writeAndFlush(answer(request)).addListener(ChannelFutureListener.CLOSE);
                }
            }

            @Override
            public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                context.close();
            }
        });
    }

    private FullHttpResponse answer(HttpRequest request) {
        boolean found = request.uri().equals("/metrics") || request.uri().startsWith("/metrics?");
        ByteBuf body = Unpooled.copiedBuffer(found ? metrics.get() : "The only page is /metrics.\n", UTF_8);
        FullHttpResponse response = new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1, found ? HttpResponseStatus.OK : HttpResponseStatus.NOT_FOUND, body);
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
                .set(HttpHeaderNames.CONTENT_LENGTH, body.readableBytes())
                .set(HttpHeaderNames.CONNECTION, "close");
        return response;
    }
}
