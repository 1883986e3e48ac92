package dev.plait.server.internal.host;

import dev.plait.objects.internal.lease.Expirer;
import dev.plait.objects.internal.lease.LeaseTable;
import dev.plait.objects.internal.map.Expiries;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.view.ViewSettings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/**
 * Ends leases and map entries while that falls to this node. Each kind has a thread, so that trouble with a map cannot hold
 * up the leases' clock. Until somebody has used either, there is none.
 */
@Slf4j
@RequiredArgsConstructor
final class Expiry {
    private static final ObjectName TABLE = ObjectName.root(LeaseTable.NAME);
    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final LogAccess store;
    private final Growth growth;
    private final ViewSettings views;
    private final List<Thread> threads = new CopyOnWriteArrayList<>();

    /** For upkeep's thread, which a new duty or the table's creation wakes. It blocks. */
    void startIfDue() {
        if (threads.isEmpty() && growth.isOwn(TABLE.stream()) && exists(TABLE)) {
            Plait plait = new Engine(store, new Codecs(Map.of()), views);
            start(TABLE, () -> new Expirer(plait)::step);
            start(ObjectName.root(Expiries.NAME), () -> new Expiries(plait)::step);
        }
    }

    private boolean exists(ObjectName name) {
        return new Lifeline(store, name).latest().life() != null;
    }

    private void start(ObjectName list, Supplier<BooleanSupplier> begin) {
        Thread thread = new Thread(() -> run(list, begin), "plait-expiry");
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    /** It stays through a loss of the duty, so that it cannot end just as that comes back. */
    private void run(ObjectName list, Supplier<BooleanSupplier> begin) {
        BooleanSupplier step = null;
        boolean failing = false;
        while (!Thread.currentThread().isInterrupted()) {
            boolean busy = false;
            try {
                if (growth.isOwn(TABLE.stream())) {
                    step = step == null && exists(list) ? begin.get() : step;
                    busy = step != null && step.getAsBoolean();
                }
                failing = false;
            } catch (ClosedException | InterruptedCallException e) {
                return;
            } catch (RuntimeException | OutOfMemoryError e) {
                if (!failing && !Thread.currentThread().isInterrupted()) {
                    log.warn("What '{}' lists cannot expire just now: {}", list, e.toString());
                }
                failing = true;
                step = null;
            }
            LockSupport.parkNanos(busy ? PERIOD_NANOS : IDLE_NANOS);
        }
    }

    void close(long nanos) {
        threads.forEach(Thread::interrupt);
        threads.forEach(thread -> Waits.join(thread, nanos));
    }
}
