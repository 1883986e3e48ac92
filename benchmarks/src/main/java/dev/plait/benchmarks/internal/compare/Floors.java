package dev.plait.benchmarks.internal.compare;

import dev.plait.benchmarks.internal.Load;
import dev.plait.cli.internal.ScratchDirectory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import lombok.SneakyThrows;

/** What the machine itself can do. The times are medians, for 1 KB. */
public final class Floors {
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
            return median(
                    millis,
                    () -> threads.submit(() -> {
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

    /** Writes a file of that size in order, a second time, and syncs every 4 MiB. */
    public static double diskMegabytesPerSecond(int mebibytes) throws IOException {
        try (ScratchDirectory scratch = ScratchDirectory.create("plait-disk");
                FileChannel file =
                        FileChannel.open(Files.createFile(scratch.path().resolve("file")), StandardOpenOption.WRITE)) {
            ByteBuffer bytes = ByteBuffer.allocateDirect(4 << 20);
            long start = 0;
            for (int pass = 0; pass < 2; pass++) {
                start = System.nanoTime();
                for (file.position(0); file.position() < (long) mebibytes << 20; file.force(false)) {
                    file.write(bytes.clear());
                }
            }
            return file.size() * 1e3 / (System.nanoTime() - start);
        }
    }

    private static double median(long millis, Callable<?> call) {
        return Load.closed(1, millis, thread -> succeeds(call)).medianMicros();
    }

    @SneakyThrows
    private static boolean succeeds(Callable<?> call) {
        return call.call() != null;
    }
}
