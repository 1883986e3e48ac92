package dev.plait.server.internal.host;

import dev.plait.objects.internal.lease.Expirer;
import dev.plait.objects.internal.lease.LeaseTable;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.view.ViewSettings;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/** Runs the leases' {@link Expirer} while that falls to this node. Until somebody has taken a lease, it has no thread. */
@Slf4j
@RequiredArgsConstructor
final class Expiry {
    private static final ObjectName TABLE = ObjectName.root(LeaseTable.NAME);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final LogAccess store;
    private final Growth growth;
    private final ViewSettings views;
    private volatile @Nullable Thread thread;

    /** For upkeep's thread, which a new duty or the table's creation wakes. It blocks. */
    void startIfDue() {
        Thread running = thread;
        if ((running == null || !running.isAlive()) && isDue()) {
            running = new Thread(this::run, "plait-expiry");
            running.setDaemon(true);
            thread = running;
            running.start();
        }
    }

    private boolean isDue() {
        return growth.isOwn(TABLE.stream())
                && new Lifeline(store, TABLE).refresh().life() != null;
    }

    /** It stays through a loss of the duty, so that it cannot end just as that comes back. */
    private void run() {
        Plait plait = new Engine(store, new Codecs(Map.of()), views);
        Expirer expirer = null;
        while (!Thread.currentThread().isInterrupted()) {
            long rest = RETRY_NANOS;
            try {
                if (expirer == null && isDue()) {
                    expirer = new Expirer(plait);
                }
                if (expirer != null && growth.isOwn(TABLE.stream())) {
                    rest = expirer.step();
                }
            } catch (ClosedException e) {
                return;
            } catch (RuntimeException | OutOfMemoryError e) {
                log.atLevel(e instanceof PlaitException ? Level.DEBUG : Level.ERROR)
                        .setCause(e)
                        .log("Leases cannot expire just now");
                expirer = null;
            }
            LockSupport.parkNanos(rest);
        }
    }

    void close(long nanos) {
        Thread running = thread;
        if (running != null) {
            running.interrupt();
            Waits.join(running, nanos);
        }
    }
}
