package dev.plait.runtime.internal.watch;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.Watch;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** One watch. It has either one request with the server or one answer with its listener, which bounds its memory. */
@Slf4j
public final class Subscription implements Watch {
    /** As good as for ever, without overflowing a deadline. */
    public static final long FOREVER_NANOS = Long.MAX_VALUE / 4;

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** What a kind of watch makes of the log. Its methods may block. */
    public interface Sink {
        /** Where to resume if the first delivery fails. */
        long origin();

        /** Returns the address after which to follow, and what the listener is to be told first. */
        Delivery begin();

        /** The address to go on from if some of what came after this one is gone, or else 0. */
        long gapAfter(long address, Stretch stretch);

        Delivery onGap(long through);

        /** Hears of a stretch before its entries. */
        default void onStretch(long after, Stretch stretch) {}

        Delivery onEntry(Entry entry);
    }

    /** A call of the listener, and the address that the watch has reached after it. Working it out is safe to repeat. */
    public record Delivery(long through, Runnable call) {
        public static Delivery silent(long through) {
            return new Delivery(through, () -> {});
        }
    }

    private final LogAccess store;
    private final Executor threads;
    private final String subject;
    private final Sink sink;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile @Nullable Call<Stretch> asked;
    private volatile long address;

    public Subscription(LogAccess store, Executor threads, String subject, Sink sink) {
        this.store = store;
        this.threads = threads;
        this.subject = subject;
        this.sink = sink;
    }

    /** Finds the starting point on the caller's thread, so that a mistake shows there. */
    public void start() {
        Delivery first = sink.begin();
        address = sink.origin();
        run(() -> deliver(first));
    }

    @Override
    public long address() {
        return address;
    }

    @Override
    public CompletableFuture<Void> ended() {
        return ended.copy();
    }

    @Override
    public void close() {
        ended.complete(null);
        Call<Stretch> open = asked;
        if (open != null) {
            open.abandon();
        }
    }

    private void run(Runnable work) {
        threads.execute(() -> {
            try {
                work.run();
                follow();
            } catch (RuntimeException | Error e) {
                if (!ended.isDone()) {
                    log.error("A watch has ended after address {}", address, e);
                    ended.completeExceptionally(e);
                }
            }
        });
    }

    private void follow() {
        if (ended.isDone()) {
            return;
        }
        Call<Stretch> call = store.follow(subject, address, store.nanos() + FOREVER_NANOS);
        asked = call;
        if (ended.isDone()) {
            call.abandon();
        }
        var unused = call.whenComplete((stretch, failure) -> {
            if (!ended.isDone()) {
                run(() -> take(call.await()));
            }
        });
    }

    private void take(Stretch stretch) {
        long after = address;
        long gap = stretch.whole() ? 0 : patiently(() -> sink.gapAfter(after, stretch));
        if (gap != 0) {
            deliver(patiently(() -> sink.onGap(gap)));
            return;
        }
        sink.onStretch(after, stretch);
        long expected = after + 1;
        for (Entry entry : stretch.entries()) {
            // On the whole log, a gap is met where it lies, after what comes before it.
            if (subject.equals(Subjects.WHOLE_LOG) && (entry.address() != expected++ || Stretch.hasLostParts(entry))) {
                return;
            } else if (entry.address() > address && !ended.isDone()) {
                deliver(patiently(() -> sink.onEntry(entry)));
            }
        }
        if (!subject.equals(Subjects.WHOLE_LOG)) {
            deliver(Delivery.silent(Math.max(address, stretch.through())));
        }
    }

    private void deliver(Delivery delivery) {
        if (!ended.isDone()) {
            delivery.call().run();
            address = delivery.through();
        }
    }

    /** A watch outlasts an outage of any length. */
    private <T> T patiently(Supplier<T> read) {
        while (true) {
            try {
                return read.get();
            } catch (UnavailableException e) {
                if (ended.isDone()) {
                    throw e;
                }
                store.pause(RETRY_NANOS);
            }
        }
    }
}
