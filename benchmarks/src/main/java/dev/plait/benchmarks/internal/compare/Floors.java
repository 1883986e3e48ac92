package dev.plait.benchmarks.internal.compare;
import dev.plait.benchmarks.internal.Load;

import java.nio.ByteBuffer;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.io.IOException;
import java.net.InetAddress;
import dev.plait.cli.internal.ScratchDirectory;
import java.net.ServerSocket;
import lombok.SneakyThrows;
import java.net.Socket;
import java.nio.file.StandardOpenOption;
/** What the machine itself takes for a round trip and a sync of 1 KB, as medians in microseconds. */
final class Floors {
    private static final int BYTES = 1024;
    private static final int FILE_BYTES = 16 << 20;

    private Floors() {}

    /** As in a client library, the caller hands its request to a thread that owns the socket. */
    static double echoMicros(long millis) throws IOException {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(port.getInetAddress(), port.getLocalPort());
                Socket server = port.accept()) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            var unused = threads.submit(() -> server.getInputStream().transferTo(server.getOutputStream()));
            byte[] message = new byte[BYTES];
            return median(millis, () -> threads.submit(() -> {
                        client.getOutputStream().write(message);
                        return client.getInputStream().readNBytes(message, 0, BYTES);
                    })
                    .get());
        } finally {
            threads.shutdownNow();
        }
    }

    /** The file has been written before, which is the quickest case. */
    static double syncMicros(long millis) throws IOException {
        try (ScratchDirectory scratch = ScratchDirectory.create("plait-sync");
                FileChannel file = FileChannel.open(
                        Files.write(scratch.path().resolve("file"), new byte[FILE_BYTES]), StandardOpenOption.WRITE)) {
            file.force(true);
            ByteBuffer bytes = ByteBuffer.allocateDirect(BYTES);
            return median(millis, () -> {
                file.position(file.position() % FILE_BYTES).write(bytes.clear());
                file.force(false);
                return true;
            });
        }
    }

    private static double median(long millis, Callable<?> call) {
        return Load.closed(1, millis, () -> succeeds(call)).medianMicros();
    }

    @SneakyThrows
    private static boolean succeeds(Callable<?> call) {
        return call.call() != null;
    }
}
