package dev.plait.objects.internal.lease;

import dev.plait.objects.Delivery;
import dev.plait.objects.LeaseLostException;
import dev.plait.objects.internal.Values;
import dev.plait.objects.internal.state.Sequence;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Takes elements from one queue, waiting for them if need be. Thread-safe. */
public final class Receiver<E> {
    /** How often it looks for the deliveries of receivers that have died. */
    private static final long LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final AtomicLong NUMBERS = new AtomicLong();

    private final Plait plait;
    private final Sequence state;
    private final Values<E> values;
    private volatile long nextLookNanos = System.nanoTime();

    public Receiver(Plait plait, Sequence state, Values<E> values) {
        this.plait = plait;
        this.state = state;
        this.values = values;
    }

    /** Returns null if the time runs out. */
    public @Nullable E take(long timeoutNanos) throws InterruptedException {
        return await(timeoutNanos, this::pollUninterruptibly);
    }

    /** Once the call is on its way, an interrupt must not cost the element that it takes. */
    private @Nullable E pollUninterruptibly() {
        try {
            return values.unpackOrNull(plait.<Sequence, @Nullable Bytes>callAsync(state, Sequence::poll)
                    .join());
        } catch (CompletionException e) {
            throw e.getCause() instanceof PlaitException failure ? failure : e;
        }
    }

    public @Nullable Delivery<E> receive(long timeoutNanos, Duration ttl) throws InterruptedException {
        Keeper.checkTtl(ttl);
        return await(timeoutNanos, () -> deliver(Keeper.of(plait).shared(ttl)));
    }

    private <R> @Nullable R await(long timeoutNanos, Supplier<@Nullable R> attempt) throws InterruptedException {
        Keeper.of(plait).requireNoTransaction("wait for an element");
        long deadline = System.nanoTime() + Math.max(0, Math.min(timeoutNanos, Claimant.FOREVER));
        try {
            do {
                boolean outstanding = System.nanoTime() - nextLookNanos < 0 || recoverFromTheDead();
                long left = deadline - System.nanoTime();
                boolean[] some = {false};
                // With nothing delivered, only a write can bring an element, and the wait costs nothing.
                Predicate<Sequence> worthALook = queue -> {
                    some[0] = queue.slice(0, 0, false).size() > 0;
                    return some[0] || (!outstanding && !queue.receivers().isEmpty());
                };
                plait.watches()
                        .await(state, worthALook, Duration.ofNanos(outstanding ? Math.min(left, LOOK_NANOS) : left));
                R result = some[0] ? attempt.get() : null;
                if (result != null) {
                    return result;
                }
            } while (deadline - System.nanoTime() > 0);
            return null;
        } catch (InterruptedCallException e) {
            var unused = Thread.interrupted();
            throw new InterruptedException();
        }
    }

    /** Returns whether any deliveries were out. */
    private boolean recoverFromTheDead() {
        nextLookNanos = System.nanoTime() + LOOK_NANOS;
        List<Long> receivers = state.receivers();
        for (long lease : receivers) {
            if (!Keeper.of(plait).table().isAlive(lease)) {
                state.settle(lease, 0, Long.MAX_VALUE, true);
            }
        }
        return !receivers.isEmpty();
    }

    private @Nullable Delivery<E> deliver(KeptLease lease) {
        long number = NUMBERS.incrementAndGet();
        Runnable giveBack = () -> plait.transact(() -> settle(lease, number, true));
        try {
            E element =
                    plait.collectionSupport().callDecoded(state, queue -> queue.deliver(lease.id(), number), values);
            return element == null ? null : new Delivered(lease, number, element, giveBack);
        } catch (OutcomeUnknownException e) {
            Keeper.of(plait).undo(lease, e, giveBack);
            throw Thread.currentThread().isInterrupted()
                    ? new InterruptedCallException("The thread was interrupted.")
                    : new PlaitException("No element was received; any that was taken goes back. " + e.getMessage(), e);
        }
    }

    /** Of two transactions that end one delivery, the later runs again. Neither depends on the busy queue. */
    private void settle(KeptLease lease, long number, boolean back) {
        Keeper.of(plait).table().exclude(lease.id(), number);
        state.settle(lease.id(), number, number + 1, back);
    }

    @RequiredArgsConstructor
    private final class Delivered implements Delivery<E> {
        private final KeptLease lease;
        private final long number;
        private final E element;
        private final Runnable giveBack;
        private final AtomicBoolean over = new AtomicBoolean();

        @Override
        public E element() {
            return element;
        }

        /** Other clients give it back only once the lease has ended. */
        @Override
        public void ack() {
            plait.transact(() -> {
                if (!Keeper.of(plait).table().isAlive(lease.id())) {
                    throw new LeaseLostException(
                            "This delivery's lease has ended, so its element goes to another receiver. Drop the work.");
                } else if (!plait.collectionSupport().withoutConflicts(() -> state.isDelivered(lease.id(), number))) {
                    throw new PlaitException("This delivery has already been acknowledged or closed.");
                }
                settle(lease, number, false);
                plait.afterCommit(() -> over.set(true));
            });
        }

        @Override
        public void close() {
            Keeper keeper = Keeper.of(plait);
            keeper.requireNoTransaction("close a delivery");
            if (!over.getAndSet(true)) {
                keeper.eventually(lease, giveBack);
            }
        }
    }
}
