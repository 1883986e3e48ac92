package dev.plait.proxy.internal;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** Chooses epoll where it loads, and NIO elsewhere. */
final class Transport {
    private static final boolean EPOLL = Epoll.isAvailable();

    private Transport() {}

    static EventLoopGroup newLoops(int threads) {
        return new MultiThreadIoEventLoopGroup(
                threads,
                new DefaultThreadFactory("plait-proxy"),
                EPOLL ? HalfClosingEpoll.factory() : NioIoHandler.newFactory());
    }

    static SocketChannel newSocket(InetSocketAddress to) {
        return EPOLL
                ? new EpollSocketChannel(
                        to.getAddress() instanceof Inet4Address
                                ? SocketProtocolFamily.INET
                                : SocketProtocolFamily.INET6)
                : new NioSocketChannel();
    }

    /** Blocks until it listens. */
    static Channel listen(EventLoopGroup loops, Endpoint endpoint, Consumer<SocketChannel> onAccept) {
        InetSocketAddress address = new InetSocketAddress(endpoint.host(), endpoint.port());
        if (address.isUnresolved()) {
            throw new PlaitException(
                    "Cannot listen on " + endpoint + ": the name does not resolve. Give an address of this machine.");
        }
        ChannelFuture bound = new ServerBootstrap()
                .group(loops)
                .channel(EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel accepted) {
                        onAccept.accept(accepted);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new PlaitException(
                    "Cannot listen on " + endpoint + " (" + bound.cause().getMessage()
                            + "). Choose a free port that this user may bind, on an address of this machine.",
                    bound.cause());
        }
        return bound.channel();
    }
}
