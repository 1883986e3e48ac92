package dev.plait.benchmarks.internal.tpcc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.benchmarks.internal.Jvms;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** A process that owns the TPC-C database and runs the mix until it is killed, reporting what has been released. */
public final class OwnerProcess implements AutoCloseable {
    private static final int REPORT_MILLIS = 2;

    private final Process process;
    private final Scale scale;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private volatile Consistency.Growth released;

    /** Starts it on an empty store, which it loads first. */
    public OwnerProcess(String url, Scale scale, long checkpointBytes, List<String> jvmOptions) throws IOException {
        this.scale = scale;
        released = new Consistency.Growth(new long[scale.warehouses() + 1], new long[scale.warehouses() + 1]);
        process = Jvms.java(
                        jvmOptions,
                        OwnerProcess.class.getName(),
                        url,
                        "" + scale.warehouses(),
                        "" + scale.items(),
                        "" + scale.customers(),
                        "" + checkpointBytes)
                .start();
        new Thread(this::listen).start();
    }

    public static void main(String[] args) throws Exception {
        Scale scale = new Scale(Integer.parseInt(args[1]), Integer.parseInt(args[2]), Integer.parseInt(args[3]));
        try (PlaitStore store = PlaitStore.open(
                args[0],
                builder -> builder.checkpointAfterBytes(Long.parseLong(args[4])).open())) {
            Population.load(store, scale);
            Workers workers = new Workers(store, scale);
            // Its output fails once the process that started it has gone.
            while (!System.out.checkError() && store.database().isOwner()) {
                Consistency.Growth growth = workers.growth();
                System.out.println(LongStream.concat(Arrays.stream(growth.orders()), Arrays.stream(growth.payments()))
                        .mapToObj(Long::toString)
                        .collect(Collectors.joining(" ", "", " .")));
                Thread.sleep(REPORT_MILLIS);
            }
            workers.stop();
        }
    }

    /** Waits until that many more orders have been released. */
    public void awaitOrders(long orders) throws InterruptedException {
        long wanted = Arrays.stream(released.orders()).sum() + orders;
        while (Arrays.stream(released.orders()).sum() < wanted) {
            if (ended.isDone()) {
                throw new IllegalStateException("The owner has ended by itself; its message is above.");
            }
            Thread.sleep(1);
        }
    }

    /** After {@link #close}: throws unless the store is consistent and has all that this process reported. */
    public void checkSurvivedIn(PlaitStore store) throws Exception {
        Consistency.Growth found = Consistency.check(store, scale);
        for (int w = 1; w <= scale.warehouses(); w++) {
            if (found.orders()[w] < released.orders()[w] || found.payments()[w] < released.payments()[w]) {
                throw new IllegalStateException("Warehouse " + w + " has lost released transactions.");
            }
        }
    }

    /** Kills it as kill -9 does. */
    @Override
    public void close() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
        ended.join();
    }

    private void listen() {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null && line.endsWith(" ."); line = lines.readLine()) {
                long[] numbers = Arrays.stream(
                                line.substring(0, line.length() - 2).split(" ", -1))
                        .mapToLong(Long::parseLong)
                        .toArray();
                int half = numbers.length / 2;
                released = new Consistency.Growth(
                        Arrays.copyOf(numbers, half), Arrays.copyOfRange(numbers, half, numbers.length));
            }
            ended.complete(true);
        } catch (IOException | RuntimeException e) {
            ended.completeExceptionally(e);
        }
    }
}
