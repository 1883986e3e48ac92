package dev.plait.server.internal.zookeeper;

import dev.plait.protocol.internal.seam.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/** The ports of a node's embedded ZooKeeper server, which lie just above the node's own. */
public final class Ports {
    public static final int COUNT = 3;

    private Ports() {}

    public static Endpoint client(Endpoint node) {
        return above(node, 1);
    }

    static Endpoint quorum(Endpoint node) {
        return above(node, 2);
    }

    static Endpoint election(Endpoint node) {
        return above(node, 3);
    }

    static Endpoint nodeOfQuorum(Endpoint quorum) {
        return above(quorum, -2);
    }

    static InetSocketAddress resolve(Endpoint endpoint) {
        return new InetSocketAddress(endpoint.host(), endpoint.port());
    }

    /** ZooKeeper binds them late, one of them only once it leads, so a clash has to be looked for beforehand. */
    public static void requireFree(Endpoint listen) throws IOException {
        for (int offset = 1; offset <= COUNT; offset++) {
            try (ServerSocket socket = new ServerSocket()) {
                socket.setReuseAddress(true);
                socket.bind(resolve(above(listen, offset)));
            } catch (IOException e) {
                throw new IOException(above(listen, offset) + ": " + e.getMessage(), e);
            }
        }
    }

    private static Endpoint above(Endpoint node, int offset) {
        return new Endpoint(node.host(), node.port() + offset);
    }
}
