package dev.plait.benchmarks.internal.compare;

import dev.plait.benchmarks.internal.Load;
import dev.plait.cli.internal.ScratchDirectory;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import lombok.SneakyThrows;

/** What the machine itself can do. The times are medians, for 1 KB. */
public final class Floors {
    private static final int BYTES = 1024;
    /** So few fit the sockets' buffers, since the thread that sends does not read meanwhile. */
    private static final int MAX_BATCH = 32;

    private static final int FILE_BYTES = 16 << 20;

    private Floors() {}

    /** As in a client library, callers hand their requests to a thread that owns the socket, and sends what waits together. */
    static Load.Result echo(int callers, long millis) throws IOException {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (ServerSocket port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket client = new Socket(port.getInetAddress(), port.getLocalPort());
                Socket server = port.accept()) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            BlockingQueue<CompletableFuture<Boolean>> calls = new LinkedBlockingQueue<>();
            var unused = threads.submit(() -> answer(server));
            var unusedToo = threads.submit(() -> carry(calls, client));
            return Load.closed(callers, millis, thread -> {
                CompletableFuture<Boolean> call = new CompletableFuture<>();
                calls.add(call);
                return call.join();
            });
        } finally {
            threads.shutdownNow();
        }
    }

    private static boolean answer(Socket server) throws IOException {
        byte[] bytes = new byte[MAX_BATCH * BYTES];
        try (server) {
            for (int count; (count = server.getInputStream().read(bytes)) > 0; ) {
                server.getOutputStream().write(bytes, 0, count);
            }
        }
        return true;
    }

    /** Runs until it is interrupted. */
    private static boolean carry(BlockingQueue<CompletableFuture<Boolean>> calls, Socket client)
            throws InterruptedException {
        byte[] bytes = new byte[MAX_BATCH * BYTES];
        for (List<CompletableFuture<Boolean>> batch = new ArrayList<>(); ; batch.clear()) {
            batch.add(calls.take());
            calls.drainTo(batch, MAX_BATCH - 1);
            int size = batch.size() * BYTES;
            try {
                client.getOutputStream().write(bytes, 0, size);
                if (client.getInputStream().readNBytes(bytes, 0, size) < size) {
                    throw new EOFException("The echo has ended.");
                }
                batch.forEach(call -> call.complete(true));
            } catch (IOException e) {
                batch.forEach(call -> call.completeExceptionally(e));
            }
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

    /** Megabytes a second. */
    public record Bandwidth(double newFile, double overwriting) {}

    /** Writes a file of that size in order, twice, and syncs every 4 MiB. */
    public static Bandwidth disk(int mebibytes) throws IOException {
        try (ScratchDirectory scratch = ScratchDirectory.create("plait-disk");
                FileChannel file =
                        FileChannel.open(Files.createFile(scratch.path().resolve("file")), StandardOpenOption.WRITE)) {
            return new Bandwidth(write(file, mebibytes), write(file, mebibytes));
        }
    }

    private static double write(FileChannel file, int mebibytes) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocateDirect(4 << 20);
        long start = System.nanoTime();
        for (file.position(0); file.position() < (long) mebibytes << 20; file.force(false)) {
            file.write(bytes.clear());
        }
        return file.size() * 1e3 / (System.nanoTime() - start);
    }

    private static double median(long millis, Callable<?> call) {
        return Load.closed(1, millis, thread -> succeeds(call)).medianMicros();
    }

    @SneakyThrows
    private static boolean succeeds(Callable<?> call) {
        return call.call() != null;
    }
}
