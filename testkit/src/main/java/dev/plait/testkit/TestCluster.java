package dev.plait.testkit;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Real servers in this process, on free loopback ports and in a temporary directory. They do not sync their disks. Nodes
 * are numbered from 0, and keep their address and data when they are stopped. Thread-safe.
 */
public final class TestCluster implements AutoCloseable {
    private static final int MAX_NODES = 7;
    private static final int START_SECONDS = 60;

    final Path directory;
    private final List<PortBlock> ports = new ArrayList<>();
    private final @Nullable PlaitServer[] servers;
    private final List<Plait> clients = new ArrayList<>();
    private boolean closed;

    private TestCluster(int nodes) {
        servers = new PlaitServer[nodes];
        try {
            directory = Files.createTempDirectory("plait-cluster");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts 1 to 7 nodes, and returns once all serve. It takes three to go on without one. */
    public static TestCluster of(int nodes) {
        if (nodes < 1 || nodes > MAX_NODES) {
            throw new PlaitException("A test cluster has from 1 to " + MAX_NODES + " nodes, not " + nodes + ".");
        }
        TestCluster cluster = new TestCluster(nodes);
        try {
            for (int node = 0; node < nodes; node++) {
                cluster.ports.add(PortBlock.take());
            }
            cluster.startAll();
            return cluster;
        } catch (RuntimeException | Error e) {
            cluster.close();
            throw e;
        }
    }

    public int size() {
        return servers.length;
    }

    /** Names every node, running or not. */
    public String url() {
        return "plait://" + addresses();
    }

    /** A new client, which is closed with the cluster. */
    public Plait connect() {
        return connect(builder -> {});
    }

    public Plait connect(Consumer<Plait.Builder> settings) {
        requireOpen();
        Plait.Builder builder = Plait.builder(url());
        settings.accept(builder);
        // It may wait for a node that another thread is about to start, so it holds no lock.
        Plait client = builder.connect();
        synchronized (this) {
            if (closed) {
                client.close();
            }
            clients.add(client);
        }
        return client;
    }

    public synchronized boolean isRunning(int node) {
        return server(node) != null;
    }

    /** Stops a node as SIGTERM would, unless it is stopped already. */
    public synchronized void stop(int node) {
        PlaitServer server = server(node);
        if (server != null) {
            servers[node] = null;
            server.close();
        }
    }

    /**
     * Starts a node, unless it is running. If most nodes then run, it waits until they serve.
     *
     * @throws UnavailableException if they do not within a minute
     */
    public synchronized void start(int node) {
        launch(node);
        awaitServing();
    }

    /** Starts every node that is stopped, and waits until all serve. */
    public synchronized void startAll() {
        IntStream.range(0, size()).forEach(this::launch);
        awaitServing();
    }

    /** Closes its clients and nodes, and deletes their data. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        clients.forEach(Plait::close);
        // One at a time, each would first hand its work to the rest.
        running().stream()
                .map(server -> CompletableFuture.runAsync(server::close, TestCluster::inBackground))
                .toList()
                .forEach(CompletableFuture::join);
        ports.forEach(PortBlock::close);
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void launch(int node) {
        if (server(node) != null) {
            return;
        }
        PlaitServer.Builder builder = PlaitServer.builder()
                .data(directory.resolve("node" + node))
                .listen(ports.get(node).endpoint().toString())
                .sync(false);
        servers[node] = (size() == 1 ? builder : builder.seeds(addresses())).launch();
    }

    private void awaitServing() {
        List<PlaitServer> running = running();
        if (2 * running.size() <= size()) {
            return;
        }
        FutureTask<Boolean> serving = new FutureTask<>(() -> {
            for (PlaitServer server : running) {
                server.awaitReady();
            }
            return true;
        });
        inBackground(serving);
        try {
            serving.get(START_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new PlaitException("A node of the test cluster failed to start: " + e.getCause(), e);
        } catch (TimeoutException e) {
            throw new UnavailableException("The test cluster does not serve after " + START_SECONDS
                    + " seconds. Its nodes have logged what they wait for; if that is a stopped one, use startAll().");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedCallException("The thread was interrupted while it waited for the test cluster.");
        } finally {
            serving.cancel(true);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "plait-test-cluster");
        thread.setDaemon(true);
        thread.start();
    }

    private List<PlaitServer> running() {
        return Arrays.stream(servers).filter(Objects::nonNull).toList();
    }

    private @Nullable PlaitServer server(int node) {
        requireOpen();
        if (node < 0 || node >= size()) {
            throw new PlaitException(
                    "There is no node " + node + ". They are numbered from 0 to " + (size() - 1) + ".");
        }
        return servers[node];
    }

    private synchronized void requireOpen() {
        if (closed) {
            throw new ClosedException("This test cluster is closed.");
        }
    }

    private String addresses() {
        return ports.stream().map(block -> block.endpoint().toString()).collect(Collectors.joining(","));
    }
}
