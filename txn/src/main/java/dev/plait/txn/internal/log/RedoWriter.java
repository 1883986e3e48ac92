package dev.plait.txn.internal.log;

import dev.plait.runtime.Append;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import dev.plait.txn.internal.Threads;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.engine.Engine;
import dev.plait.txn.internal.engine.Failure;
import dev.plait.txn.internal.engine.Sink;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Appends an owner's epochs to the log, and keeps trying for as long as the log is away or full. Replay ignores a part
 * that it has seen, so one whose outcome is unknown is simply sent again.
 */
public final class RedoWriter implements Sink {
    /** What an entry counts for, beside its bytes, towards the next checkpoint: small ones are slow to replay too. */
    static final int ENTRY_WEIGHT_BYTES = 256;

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private static final int SENDERS = 16;

    private final Streams streams;
    private final long claim;
    private final AtomicReference<@Nullable Catalog> announced = new AtomicReference<>();
    private final AtomicLong loggedBytes = new AtomicLong();
    private final AtomicLong weightBytes = new AtomicLong();
    /** Not the client's own threads for futures: the application's callbacks may hold those, waiting for this epoch. */
    private final ExecutorService senders = Executors.newFixedThreadPool(SENDERS, work -> Threads.create("redo", work));

    private volatile @Nullable PlaitException trouble;

    // The epoch thread's.
    private long lastAddress;
    private long lastAppendNanos = System.nanoTime();

    /** One entry of the epoch that is being written. */
    private static final class Sending {
        final byte[] data;
        boolean mayHaveLanded;

        Sending(byte[] data) {
            this.data = data;
        }
    }

    public RedoWriter(Streams streams, long claim) {
        this.streams = streams;
        this.claim = claim;
        this.lastAddress = claim;
    }

    /** Has the catalog written with the next epoch. */
    public void announce(Catalog catalog) {
        announced.set(catalog);
    }

    public void close() {
        Threads.stop(senders, Threads.GRACE);
    }

    public long loggedBytes() {
        return loggedBytes.get();
    }

    long weightBytes() {
        return weightBytes.get();
    }

    @Override
    public long owner() {
        return claim;
    }

    @Override
    public @Nullable PlaitException trouble() {
        return trouble;
    }

    @Override
    public long write(long epoch, List<Output> chunks) {
        Catalog catalog = announced.getAndSet(null);
        List<Sending> left = new ArrayList<>();
        // An epoch that only read needs no entry, just proof that this process still owned what it read.
        if (!chunks.isEmpty() || catalog != null || System.nanoTime() - lastAppendNanos >= Engine.HEARTBEAT_NANOS) {
            EpochPart.encode(claim, epoch, catalog, chunks).forEach(data -> left.add(new Sending(data)));
            lastAppendNanos = System.nanoTime();
        }
        for (boolean first = true; ; first = false) {
            try {
                if (!first) {
                    Threads.pause(RETRY_NANOS);
                }
                if ((left.isEmpty() || !first) && !streams.isOwnedBy(claim)) {
                    boolean inDoubt = left.stream().allMatch(part -> part.mayHaveLanded);
                    throw new Stopped(new Failure(streams::takenOver, inDoubt));
                }
                send(left);
                if (left.isEmpty()) {
                    trouble = null;
                    return lastAddress;
                }
            } catch (UnavailableException e) {
                trouble = e;
            } catch (PlaitException e) {
                throw new Stopped(Failure.doubtful(() -> stoppedBy(e)));
            }
        }
    }

    /** Sends the entries side by side, and leaves in the list those that may not have landed. */
    private void send(List<Sending> left) {
        List<Future<Long>> sent = new ArrayList<>();
        for (Sending part : left) {
            Append entry = streams.fenced(streams.redo(), part.data, lastAddress);
            try {
                // The last one blocks, which spares a small epoch the hop through another thread.
                sent.add(
                        sent.size() < left.size() - 1
                                ? senders.submit(() -> streams.log().append(entry))
                                : CompletableFuture.completedFuture(
                                        streams.log().append(entry)));
            } catch (PlaitException e) {
                sent.add(CompletableFuture.failedFuture(e));
            }
        }
        Iterator<Sending> parts = left.iterator();
        for (Future<Long> address : sent) {
            if (landed(parts.next(), address)) {
                parts.remove();
            }
        }
    }

    private boolean landed(Sending part, Future<Long> address) {
        try {
            lastAddress = Math.max(lastAddress, address.get());
            loggedBytes.addAndGet(part.data.length);
            weightBytes.addAndGet(part.data.length + ENTRY_WEIGHT_BYTES);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Threads.interrupted();
        } catch (ExecutionException e) {
            RuntimeException cause = Threads.unwrap(e);
            part.mayHaveLanded |= cause instanceof OutcomeUnknownException;
            if (cause instanceof UnavailableException || cause instanceof StoreFullException) {
                trouble = (PlaitException) cause;
            } else if (!(cause instanceof OutcomeUnknownException || cause instanceof ConflictException)) {
                throw cause;
            }
            return false;
        }
    }

    private PlaitException stoppedBy(PlaitException cause) {
        String database = "database '" + streams.database() + "'";
        if (cause instanceof InterruptedCallException) {
            return new ClosedException("The " + database + " was closed before the log had taken its last writes.");
        } else if (cause instanceof ClosedException) {
            return new ClosedException("The client of " + database + " is closed. Close a database before its client.");
        }
        return new PlaitException(
                "The " + database + " has stopped, and must be opened again. " + cause.getMessage(), cause);
    }
}
