package dev.plait.txn.internal.engine;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.Threads;
import dev.plait.txn.internal.codec.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Closes epochs, hands their redo to the sink, releases their results and reclaims garbage.
 *
 * <p>An epoch stays open while the one before it is written, so a slow log makes for larger epochs rather than a queue.
 * Unlike in the paper, a long transaction holds up no epoch: only the commit itself belongs to one, and the JVM's
 * collector frees what a reader may still be looking at.
 */
final class EpochThread {
    private static final long EPOCH_NANOS = TimeUnit.MILLISECONDS.toNanos(40);

    /** How long an epoch that someone waits for stays open for others that are running. */
    private static final long WANTED_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    private final Settings settings;
    private final Timeline timeline;
    private final Workers workers;
    private final Admission admission;
    private final @Nullable Sink sink;
    private final Thread thread = Threads.create("epochs", this::run);

    private final CompletableFuture<Failure> stopped = new CompletableFuture<>();
    private volatile @Nullable Failure closing;
    private volatile @Nullable Failure broken;

    // Guarded by this.
    private @Nullable Epoch writing;
    private long writingSinceNanos;

    EpochThread(Settings settings, Timeline timeline, Workers workers, Admission admission, @Nullable Sink sink) {
        this.settings = settings;
        this.timeline = timeline;
        this.workers = workers;
        this.admission = admission;
        this.sink = sink;
    }

    void start() {
        advance(null);
        thread.start();
    }

    CompletableFuture<Failure> stopped() {
        return stopped;
    }

    /** Stops without writing another epoch. A commit calls this before it ends, so its own epoch is never written. */
    void breakDown(Throwable cause) {
        broken = Failure.certain(internalError(cause));
        wake();
    }

    /** Writes what has committed, if the log takes it within the timeout, and stops. */
    void close(Failure closed) {
        closing = closed;
        wake();
        Threads.join(thread, settings.timeout());
        thread.interrupt();
        Threads.join(thread, Threads.GRACE);
    }

    /**
     * For a watchdog. Once a write has lasted past the timeout, its epoch and the open one fail, which ends every wait
     * and refuses new transactions. Their redo is still written when the log returns, and then the work goes on.
     */
    synchronized void expire() {
        if (writing != null
                && sink != null
                && System.nanoTime() - writingSinceNanos > settings.timeout().toNanos()) {
            Failure stalled = Failure.doubtful(() -> {
                PlaitException trouble = sink.trouble();
                String text = "The log has not taken the writes of " + settings.label() + " for "
                        + settings.timeout().toMillis() + " ms. Transactions resume once it does. "
                        + (trouble == null ? "Check the store." : trouble.getMessage());
                return trouble instanceof StoreFullException
                        ? new StoreFullException(text)
                        : new UnavailableException(text);
            });
            writing.fail(stalled);
            timeline.current().fail(stalled);
        }
    }

    private void run() {
        Failure cause;
        try {
            do {
                awaitDue();
                cause = closing;
                closeEpoch(cause);
            } while (cause == null);
        } catch (Sink.Stopped e) {
            cause = e.failure;
            stop(cause);
        } catch (RuntimeException | Error e) {
            cause = Failure.doubtful(internalError(e));
            stop(cause);
        }
        stopped.complete(cause);
    }

    private void awaitDue() {
        long opened = System.nanoTime();
        long due = opened + EPOCH_NANOS;
        while (closing == null && broken == null) {
            Epoch open = timeline.current();
            long now = System.nanoTime();
            if (open.settled.isDone() || (open.wanted && workers.areIdle())) {
                return;
            }
            if (open.wanted && due - now > WANTED_NANOS) {
                due = now + WANTED_NANOS;
            }
            if (due - now <= 0) {
                if (open.used || open.wanted || (sink != null && now - opened >= Engine.HEARTBEAT_NANOS)) {
                    return;
                }
                timeline.reclaim(open.number - 1, EPOCH_NANOS);
                due = now + EPOCH_NANOS;
            }
            LockSupport.parkNanos(due - now);
        }
    }

    private void closeEpoch(@Nullable Failure last) {
        Epoch epoch = timeline.current();
        synchronized (this) {
            writing = epoch;
            writingSinceNanos = System.nanoTime();
            advance(last);
        }
        List<Output> chunks = new ArrayList<>();

        for (Worker worker : workers.all()) {
            Harvest harvest = worker.take(epoch);
            if (harvest != null) {
                chunks.addAll(harvest.chunks);

                timeline.collect(epoch.number, harvest.garbage);
            }
        }
        Failure failure = broken;
        if (failure != null) {
            throw new Sink.Stopped(failure);
        }
        long address = sink == null ? 0 : sink.write(epoch.number, chunks);
        synchronized (this) {
            writing = null;
        }
        chunks.forEach(admission::takeBack);
        epoch.release(address);
        timeline.reclaim(epoch.number, EPOCH_NANOS);
    }

    private synchronized void stop(Failure cause) {
        Epoch open = timeline.current();
        // What was never handed to the sink is certain not to be durable.
        Failure certain = Failure.certain(cause.reason());
        advance(certain);
        open.fail(certain);
        if (writing != null) {
            writing.fail(cause);
            writing = null;
        }
    }

    private void advance(@Nullable Failure failure) {
        timeline.advance(sink == null ? 0 : sink.owner(), this::wake, failure);
    }

    private void wake() {
        LockSupport.unpark(thread);
    }

    private Supplier<PlaitException> internalError(Throwable cause) {
        return () -> new PlaitException(
                "The " + settings.label() + " has stopped after an error (" + cause + "). What was released is safe."
                        + " Open it again" + (cause instanceof OutOfMemoryError ? ", with a larger heap." : "."),
                cause);
    }
}
