package dev.plait.benchmarks.internal.tpcc;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** A thread for each warehouse, which runs requests back to back. A transaction counts once its reply is released. */
final class Workers {
    private static final int REQUESTS_PER_LATENCY = 64;

    private final List<Worker> workers = new ArrayList<>();
    private final Histogram latencyMicros = new ConcurrentHistogram(3);
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private volatile boolean stopping;

    Workers(Store store, Scale scale) throws Exception {
        for (int w = 1; w <= scale.warehouses(); w++) {
            workers.add(new Worker(store.session(), scale, w));
        }
        workers.forEach(worker -> worker.thread.start());
    }

    /** Orders that were rolled back count too, as the specification has it. */
    long released() {
        return workers.stream()
                .mapToLong(worker -> worker.count(Worker.REPLIES))
                .sum();
    }

    Consistency.Growth growth() {
        Consistency.Growth growth = new Consistency.Growth(new long[workers.size() + 1], new long[workers.size() + 1]);
        for (int w = 1; w <= workers.size(); w++) {
            growth.orders()[w] = workers.get(w - 1).count(Worker.ORDERS);
            growth.payments()[w] = workers.get(w - 1).count(Worker.PAYMENTS);
        }
        return growth;
    }

    /** From the start of a transaction to the release of its reply. */
    Histogram latencyMicros() {
        return latencyMicros;
    }

    /** Waits for every reply, and throws if a transaction has failed. */
    void stop() throws InterruptedException {
        stopping = true;
        for (Worker worker : workers) {
            worker.thread.join();
            while (failure.get() == null && worker.count(Worker.REPLIES) < worker.requests) {
                Thread.sleep(1);
            }
        }
        if (failure.get() != null) {
            throw new IllegalStateException("A transaction failed.", failure.get());
        }
    }

    private final class Worker {
        // In the middle of an array, away from another worker's cache lines.
        static final int REPLIES = 16;
        static final int ORDERS = 17;
        static final int PAYMENTS = 18;

        final AtomicLongArray counts = new AtomicLongArray(35);
        final Thread thread;
        long requests;

        Worker(Store.Session session, Scale scale, int w) {
            thread =
                    new Thread(() -> run(session, new Terminal(scale, w, w, System::currentTimeMillis)), "worker-" + w);
        }

        long count(int which) {
            return counts.get(which);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // The callback sees every outcome.
        private void run(Store.Session session, Terminal terminal) {
            long sent = 0;
            try {
                for (; !stopping && failure.get() == null; sent++) {
                    Request request = terminal.next();
                    int kind = request instanceof Request.PlaceOrder
                            ? ORDERS
                            : request instanceof Request.Payment ? PAYMENTS : 0;
                    long start = sent % REQUESTS_PER_LATENCY == 0 ? System.nanoTime() : 0;
                    session.run(request).whenComplete((reply, thrown) -> released(kind, start, thrown));
                }
            } catch (Exception | Error e) {
                failure.compareAndSet(null, e);
            }
            requests = sent;
        }

        private void released(int kind, long start, @Nullable Throwable thrown) {
            if (thrown != null && !(thrown instanceof Request.UnknownItem)) {
                failure.compareAndSet(null, thrown);
                return;
            }
            if (thrown == null && kind != 0) {
                counts.incrementAndGet(kind);
            }
            counts.incrementAndGet(REPLIES);
            if (start != 0) {
                latencyMicros.recordValue((System.nanoTime() - start) / 1000);
            }
        }
    }
}
