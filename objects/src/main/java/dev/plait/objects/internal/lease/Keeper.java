package dev.plait.objects.internal.lease;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** Renews one client's leases, and does the work that must outlast a failed call. Its threads end when idle. */
@Slf4j
public final class Keeper implements AutoCloseable {
    private static final Duration MIN_TTL = Duration.ofSeconds(1);
    private static final Duration MAX_TTL = Duration.ofDays(1);
    private static final int MAX_LEASES = 16_384;
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(2);

    final Plait plait;

    /** It never blocks, so a loss is noticed on time while renewals hang. */
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, Keeper::newThread, new ThreadPoolExecutor.DiscardPolicy());

    private final ThreadPoolExecutor calls = pool(4);
    private final ThreadPoolExecutor callbacks = pool(16);
    private final Set<KeptLease> leases = ConcurrentHashMap.newKeySet();
    private final Map<Duration, KeptLease> shared = new ConcurrentHashMap<>();
    private final SecureRandom random = new SecureRandom();
    private volatile @Nullable LeaseTable table;
    private volatile boolean closed;

    private Keeper(Plait plait) {
        this.plait = plait;
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(1, TimeUnit.MINUTES);
        timer.allowCoreThreadTimeOut(true);
    }

    public static Keeper of(Plait plait) {
        return plait.collectionSupport().attachment(Keeper.class, () -> new Keeper(plait));
    }

    private static ThreadPoolExecutor pool(int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads,
                threads,
                30,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Keeper::newThread,
                new ThreadPoolExecutor.DiscardPolicy());
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static Thread newThread(Runnable task) {
        Thread thread = new Thread(task, "plait-leases");
        thread.setDaemon(true);
        return thread;
    }

    public static Duration checkTtl(Duration ttl) {
        if (ttl.compareTo(MIN_TTL) < 0 || ttl.compareTo(MAX_TTL) > 0) {
            throw new PlaitException("A lease's time to live must be from 1 second to 1 day, and " + ttl + " is not.");
        }
        return ttl;
    }

    public LeaseTable table() {
        LeaseTable known = table;
        if (known == null) {
            known = plait.collectionSupport().outsideTransaction(() -> new LeaseTable(plait));
            table = known;
        }
        return known;
    }

    /** The table has been deleted, and the next use makes a new one. */
    void forgetTable() {
        table = null;
    }

    public void requireNoTransaction(String action) {
        if (plait.collectionSupport().currentTransaction() != null) {
            throw new PlaitException("A transaction may run many times, so it cannot " + action + ". Do that outside.");
        }
    }

    long newId() {
        return random.nextLong(1, LeaseTable.MAX_ID);
    }

    public KeptLease grant(Duration ttl) {
        requireNoTransaction("take a lease");
        if (leases.size() >= MAX_LEASES) {
            throw new PlaitException(
                    "This client has " + MAX_LEASES + " leases, which is the limit. Close some, or share one.");
        }
        KeptLease lease = new KeptLease(this, newId(), checkTtl(ttl));
        leases.add(lease);
        try {
            if (closed) {
                throw new ClosedException("This Plait client is closed. Connect again, and open its objects anew.");
            }
            lease.start();
        } catch (RuntimeException | Error e) {
            lease.end();
            throw e;
        }
        return lease;
    }

    /** The one lease for all this client's claims with that time to live. A lost one is replaced. */
    KeptLease shared(Duration ttl) {
        while (true) {
            KeptLease known = shared.get(ttl);
            if (known != null && known.isValid()) {
                return known;
            }
            KeptLease fresh = grant(ttl);
            if (!(known == null ? shared.putIfAbsent(ttl, fresh) == null : shared.replace(ttl, known, fresh))) {
                var unused = fresh.lose();
            }
        }
    }

    void forget(KeptLease lease) {
        leases.remove(lease);
    }

    /** The task must not block. */
    Future<?> after(long nanos, Runnable task) {
        return timer.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }

    /** Makes calls in the background until they succeed or are no longer wanted. */
    CompletableFuture<Void> persist(BooleanSupplier wanted, Runnable work) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        calls.execute(() -> attempt(wanted, work, done));
        return done;
    }

    private void attempt(BooleanSupplier wanted, Runnable work, CompletableFuture<Void> done) {
        try {
            work.run();
        } catch (NoSuchObjectException | ClosedException e) {
            log.debug("Nothing is left to do", e);
        } catch (PlaitException e) {
            if (wanted.getAsBoolean()) {
                log.debug("A call for a lease is to be repeated", e);
                var unused = after(RETRY_NANOS, () -> calls.execute(() -> attempt(wanted, work, done)));
                return;
            }
        }
        done.complete(null);
    }

    /** Makes a call now or, if that fails, in the background for as long as the lease lasts. */
    void eventually(KeptLease lease, Runnable call) {
        boolean interrupted = Thread.interrupted();
        try {
            if (lease.isValid()) {
                call.run();
                return;
            }
        } catch (PlaitException e) {
            log.debug("A call for a lease is to be repeated", e);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        var unused = persist(lease::isValid, call);
    }

    /** Takes back a write that may have landed, after making sure that it cannot land later. */
    void undo(KeptLease lease, Throwable failure, Runnable call) {
        awaitBriefly(persist(lease::isValid, () -> {
            if (failure instanceof OutcomeUnknownException unknown) {
                settle(unknown);
            }
            call.run();
        }));
    }

    private void settle(OutcomeUnknownException unknown) {
        try {
            var unused = plait.log().outcome(unknown.token());
        } catch (OutcomeUnknownException e) {
            if (!String.valueOf(e.getMessage()).contains("trimmed")) {
                throw e;
            }
        }
    }

    /** Runs the application's listener where it can hold up no renewal. */
    public void callBack(Runnable listener) {
        callbacks.execute(() -> {
            try {
                listener.run();
            } catch (RuntimeException e) {
                log.error("A listener for the loss of a lease failed", e);
            }
        });
    }

    /** Waits briefly, and leaves the work running after that. An interrupt stays set. */
    private static void awaitBriefly(CompletableFuture<Void> work) {
        work.completeOnTimeout(null, CLOSE_NANOS, TimeUnit.NANOSECONDS).join();
    }

    /** Gives the leases up, so that others need not wait for them to run out. */
    @Override
    public void close() {
        closed = true;
        awaitBriefly(CompletableFuture.allOf(
                List.copyOf(leases).stream().map(KeptLease::lose).toArray(CompletableFuture<?>[]::new)));
        timer.shutdownNow();
        calls.shutdownNow();
        callbacks.shutdown();
    }
}
