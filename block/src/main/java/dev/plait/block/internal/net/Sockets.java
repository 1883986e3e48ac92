package dev.plait.block.internal.net;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;

/** Epoll where it loads, and NIO elsewhere. */
public final class Sockets {
    private Sockets() {}

    public static EventLoopGroup loops(int count, String name) {
        return new MultiThreadIoEventLoopGroup(
                count,
                new DefaultThreadFactory(name, true),
                Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    }

    public static Class<? extends ServerChannel> serverType() {
        return Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class;
    }

    static Class<? extends Channel> clientType() {
        return Epoll.isAvailable() ? EpollSocketChannel.class : NioSocketChannel.class;
    }

    public static Endpoint parse(String address) {
        try {
            return Endpoint.parse(address);
        } catch (IllegalArgumentException e) {
            throw new PlaitException(String.valueOf(e.getMessage()), e);
        }
    }

    /** It may block. */
    public static InetSocketAddress resolve(String address) {
        Endpoint endpoint = parse(address);
        InetSocketAddress resolved = new InetSocketAddress(endpoint.host(), endpoint.port());
        if (resolved.isUnresolved()) {
            throw new PlaitException("The host '" + endpoint.host() + "' is unknown. Check its name.");
        }
        return resolved;
    }
}
