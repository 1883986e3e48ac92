package dev.plait.protocol.internal.netty;

import io.netty.channel.Channel;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SelectStrategyFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.nio.channels.spi.SelectorProvider;

/** Chooses epoll where it loads, and NIO elsewhere. */
final class Sockets {
    private static final boolean EPOLL = mayLoadNativeCode() && Epoll.isAvailable();

    private Sockets() {}

    static IoHandlerFactory ioHandler(SelectStrategyFactory strategy) {
        return EPOLL
                ? EpollIoHandler.newFactory(0, strategy)
                : NioIoHandler.newFactory(SelectorProvider.provider(), strategy);
    }

    static Channel newChannel() {
        return EPOLL ? new EpollSocketChannel() : new NioSocketChannel();
    }

    static ServerChannel newServerChannel() {
        return EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    /** From JDK 24 on, loading a library prints a warning unless the application has allowed it with a flag. */
    private static boolean mayLoadNativeCode() {
        try {
            return Runtime.version().feature() < 24
                    || (Boolean) Module.class.getMethod("isNativeAccessEnabled").invoke(Channel.class.getModule());
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }
}
