package dev.plait.server.internal.zookeeper;

import java.io.IOException;
import java.net.Socket;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.jspecify.annotations.Nullable;

/** How an ensemble's servers and clients connect. The defaults are ZooKeeper's own. */
interface Transport {
    Transport PLAIN = new Transport() {};

    /** Prepares a server's quorum and election ports, and returns what is to serve its client port. */
    default ServerCnxnFactory equip(QuorumPeer server) throws IOException {
        return new NIOServerCnxnFactory();
    }

    default ZKClientConfig clientConfig() {
        return new ZKClientConfig();
    }

    /** An unconnected socket for a client port, or null if only ZooKeeper's client knows how to speak to that. */
    default @Nullable Socket newSocket() throws IOException {
        return clientConfig().getBoolean(ZKClientConfig.SECURE_CLIENT) ? null : new Socket();
    }

    /** Ends the connections whose other end is no longer trusted. It is called every second. */
    default void review() {}
}
