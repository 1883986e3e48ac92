package dev.plait.integration.cluster;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Carries TCP between named parties, and can stop carrying it in either direction. As on a real network, what is sent
 * across a cut, a close included, is neither refused nor lost: it arrives once the cut heals.
 */
final class Relay implements AutoCloseable {
    private record Direction(String from, String to) {}

    private final Set<Closeable> open = ConcurrentHashMap.newKeySet();
    private final Set<Direction> cuts = new HashSet<>();

    /** Whatever connects to {@code entrance} counts as {@code from}. */
    void route(String from, InetSocketAddress entrance, String to, InetSocketAddress exit) throws IOException {
        ServerSocket server = new ServerSocket();
        open.add(server);
        server.setReuseAddress(true);
        server.bind(entrance);
        background(List.of(server), () -> {
            while (true) {
                Socket caller = server.accept();
                Socket callee = new Socket();
                open.addAll(List.of(caller, callee));
                background(List.of(caller, callee), () -> {
                    awaitPassable(new Direction(from, to));
                    callee.connect(exit);
                    background(List.of(caller, callee), () -> carry(callee, caller, new Direction(to, from)));
                    carry(caller, callee, new Direction(from, to));
                });
            }
        });
    }

    synchronized void cut(String from, String to) {
        cuts.add(new Direction(from, to));
    }

    synchronized void heal() {
        cuts.clear();
        notifyAll();
    }

    private synchronized void awaitPassable(Direction direction) throws InterruptedException {
        while (cuts.contains(direction)) {
            wait();
        }
    }

    private void carry(Socket source, Socket sink, Direction direction) throws IOException, InterruptedException {
        byte[] buffer = new byte[16 << 10];
        try {
            sink.setTcpNoDelay(true);
            for (int count; (count = source.getInputStream().read(buffer)) >= 0; ) {
                awaitPassable(direction);
                sink.getOutputStream().write(buffer, 0, count);
            }
        } finally {
            awaitPassable(direction);
        }
    }

    private interface Job {
        void run() throws IOException, InterruptedException;
    }

    private void background(List<Closeable> owned, Job job) {
        Thread thread = new Thread(
                () -> {
                    try {
                        job.run();
                    } catch (IOException | InterruptedException ignored) {
                        // One side has gone, which closing tells the other.
                    } finally {
                        owned.forEach(this::release);
                    }
                },
                "relay");
        thread.setDaemon(true);
        thread.start();
    }

    private void release(Closeable socket) {
        open.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        open.forEach(this::release);
        heal();
    }
}
