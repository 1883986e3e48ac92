package dev.plait.spring;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Stands between a client and a server on loopback, and can lose the server's replies. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile boolean dropping;

    Relay(String url) throws IOException {
        var unused = threads.submit(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server =
                        new Socket(listener.getInetAddress(), URI.create(url).getPort());
                sockets.addAll(List.of(client, server));
                forward(client, server, false);
                forward(server, client, true);
            }
        });
    }

    String url() {
        return "plait://127.0.0.1:" + listener.getLocalPort();
    }

    void dropReplies() {
        dropping = true;
    }

    private void forward(Socket from, Socket to, boolean replies) {
        var unused = threads.submit(() -> {
            byte[] buffer = new byte[8192];
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                to.getOutputStream().write(buffer, 0, replies && dropping ? 0 : count);
            }
            return null;
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdown();
    }
}
