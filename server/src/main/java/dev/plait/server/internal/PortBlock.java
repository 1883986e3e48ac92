package dev.plait.server.internal;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Ten free loopback ports for a node, below those that the kernel hands out. It holds the last, which a node does not
 * use, so that no other process takes the same block.
 */
public record PortBlock(int first, ServerSocket claim) implements AutoCloseable {
    public static final int SIZE = 10;

    public static PortBlock take() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        for (int tries = 1; ; tries++) {
            int first = SIZE * ThreadLocalRandom.current().nextInt(1100, 3200);
            try {
                for (int port = first; port < first + SIZE - 1; port++) {
                    try (ServerSocket probe = new ServerSocket()) {
                        probe.bind(new InetSocketAddress(loopback, port));
                    }
                }
                return new PortBlock(first, new ServerSocket(first + SIZE - 1, 1, loopback));
            } catch (IOException e) {
                if (tries == 100) {
                    throw new PlaitException("Found no " + SIZE + " free ports in a row: " + e.getMessage(), e);
                }
            }
        }
    }

    public Endpoint endpoint() {
        return new Endpoint("127.0.0.1", first);
    }

    @Override
    public void close() {
        try {
            claim.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
