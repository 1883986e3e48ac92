package dev.plait.server;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.protocol.internal.netty.NettyLoop;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.server.internal.RunningNode;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A node that serves clients over TCP, as {@code plait server} does. Its threads are daemons, so a program that only
 * serves calls {@link #awaitStop}.
 */
public final class PlaitServer implements AutoCloseable {
    private final RunningNode running;
    private final Endpoint endpoint;

    private PlaitServer(RunningNode running, Endpoint endpoint) {
        this.running = running;
        this.endpoint = endpoint;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The URL by which clients reach this server, with the real port if 0 was asked for. */
    public String url() {
        return "plait://" + endpoint;
    }

    /**
     * Blocks until the server is closed.
     *
     * @throws StorageException as soon as it stops serving because its disk failed; it still has to be closed
     */
    public void awaitStop() throws InterruptedException {
        running.awaitEnd();
    }

    /** Stops serving and releases the port, the directory and all threads. Clients wait for the next start. */
    @Override
    public void close() {
        running.close();
    }

    /** A server's settings. */
    public static final class Builder {
        private @Nullable Path data;
        private Endpoint listen = new Endpoint("127.0.0.1", 7400);
        private boolean sync = true;

        private Builder() {}

        /** The data directory, which is created if it is missing. Required. */
        public Builder data(Path directory) {
            data = requireNonNull(directory, "directory");
            return this;
        }

        /** {@code HOST:PORT} to listen on; 127.0.0.1:7400 by default. Port 0 takes any free one. */
        public Builder listen(String hostAndPort) {
            try {
                listen = Endpoint.parse(hostAndPort);
                return this;
            } catch (IllegalArgumentException e) {
                throw new PlaitException(String.valueOf(e.getMessage()));
            }
        }

        /** Whether a write is synced before it is acknowledged; true by default. If not, a power cut can lose it. */
        public Builder sync(boolean sync) {
            this.sync = sync;
            return this;
        }

        /** Recovers the store, and returns once it serves. */
        public PlaitServer start() {
            Path directory = data;
            if (directory == null) {
                throw new PlaitException("A server needs a data directory. Call data(...) before start().");
            }
            NettyLoop loop = new NettyLoop("plait-node");
            // The port comes first, so that a mistake in it leaves the directory untouched.
            NettyLoop.Port port = bind(loop);
            RunningNode running = RunningNode.start(loop, () -> FileDisk.open(directory), sync);
            port.accept(running.node()::accept);
            return new PlaitServer(running, new Endpoint(listen.host(), port.number()));
        }

        private NettyLoop.Port bind(NettyLoop loop) {
            try {
                return loop.bind(listen);
            } catch (IOException e) {
                loop.close();
                throw new PlaitException(
                        "Cannot listen on " + listen + ": " + e.getMessage() + ". Stop whatever uses the port, or"
                                + " choose another port or an address of this machine.",
                        e);
            }
        }
    }
}
