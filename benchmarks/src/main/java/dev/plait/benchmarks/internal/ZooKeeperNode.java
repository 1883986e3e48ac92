package dev.plait.benchmarks.internal;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A lone ZooKeeper with default settings, which sync every write, on a free loopback port and with no admin server. */
public final class ZooKeeperNode {
    private ZooKeeperNode() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        File data = new File(args[0]);
        ServerCnxnFactory connections = ServerCnxnFactory.createFactory(
                new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 60);
        connections.startup(new ZooKeeperServer(data, data, ZooKeeperServer.DEFAULT_TICK_TIME));
        System.out.println("ready " + ZooKeeperRows.SCHEME + "127.0.0.1:" + connections.getLocalPort());
        connections.join();
    }
}
