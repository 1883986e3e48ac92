package dev.plait.benchmarks.internal;

import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.internal.PortBlock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster of three processes in a scratch directory, which goes with it even if the run is interrupted. */
final class ThreeNodes implements AutoCloseable {
    static final int SIZE = 3;

    private static final int FILL_ENTRY_BYTES = 16 << 10;

    final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();

    private final List<PortBlock> ports =
            Stream.generate(PortBlock::take).limit(SIZE).toList();
    private final ScratchDirectory scratch = ScratchDirectory.create("plait-nodes");
    private final String seeds =
            ports.stream().map(block -> block.endpoint().toString()).collect(Collectors.joining(","));

    ThreeNodes() throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Returns the URL once all serve. */
    String start(List<String> jvmOptions, String... more) throws IOException {
        for (PortBlock block : ports) {
            Path data = dataOf(nodes.size());
            List<String> options = new ArrayList<>(List.of("--data", data.toString(), "--seeds", seeds));
            options.addAll(List.of(more));
            NodeProcess node = new NodeProcess(jvmOptions, Path.of(data + ".log"), block.endpoint(), options);
            nodes.add(node);
            node.start();
        }
        for (NodeProcess node : nodes) {
            node.awaitReady();
        }
        return "plait://" + seeds;
    }

    private Path dataOf(int node) {
        return scratch.path().resolve("node" + node);
    }

    /** Stops a node with SIGTERM, and returns once it serves again. */
    void restart(int index, boolean wiped) throws IOException {
        NodeProcess node = nodes.get(index);
        if (node.terminate() != 0) {
            throw new PlaitException("A node did not stop cleanly. It said:\n" + node.log());
        }
        try (Stream<Path> files = wiped ? Files.walk(dataOf(index)) : Stream.empty()) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
        node.start();
        node.awaitReady();
    }

    void fill(Log log, long bytes) throws IOException {
        long needed = SIZE * (bytes + bytes / 10) + (1L << 30);
        if (Files.getFileStore(scratch.path()).getUsableSpace() < needed) {
            throw new PlaitException("This needs " + (needed >> 20) + " MiB free in "
                    + scratch.path().getParent() + ". Make room, or give a smaller --data.");
        }
        Random random = new Random(1);
        ArrayDeque<CompletableFuture<Long>> window = new ArrayDeque<>();
        for (long i = 0; i < bytes / FILL_ENTRY_BYTES; i++) {
            byte[] data = new byte[FILL_ENTRY_BYTES];
            random.nextBytes(data);
            window.add(log.appendAsync(Append.to("data/" + i % 1000, data)));
            if (window.size() > 256) {
                window.remove().join();
            }
        }
        window.forEach(CompletableFuture::join);
    }

    static boolean isWhole(NodeStatus status) {
        return status.copies() == SIZE
                && status.nodes().stream().allMatch(node -> node.state() == NodeStatus.State.SERVING);
    }

    NodeStatus awaitHealth(ThreadedLogClient admin) throws InterruptedException {
        for (long start = System.nanoTime(); System.nanoTime() - start < TimeUnit.MINUTES.toNanos(10); ) {
            NodeStatus status = admin.status(admin.deadline()).await();
            if (isWhole(status)
                    && nodes.stream().noneMatch(node -> node.zooKeeperMode().isEmpty())) {
                return status;
            }
            Thread.sleep(200);
        }
        throw new PlaitException("The cluster did not heal within 10 minutes.");
    }

    @Override
    public synchronized void close() {
        nodes.forEach(NodeProcess::close);
        ports.forEach(PortBlock::close);
        try {
            if (Files.exists(scratch.path())) {
                scratch.close();
            }
        } catch (IOException e) {
            System.err.println("Could not remove " + scratch.path() + ": " + e);
        }
    }
}
