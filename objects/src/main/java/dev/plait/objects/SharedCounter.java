package dev.plait.objects;

import dev.plait.objects.internal.state.CounterState;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/** A durable {@code long} that many clients add to at once. It overflows as a {@code long} does. */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class SharedCounter {
    private final CounterState state;

    /** Returns the counter with this name, creating one at zero if there is none. */
    public static SharedCounter open(Plait plait, String name) {
        return open(plait, name, View.remote());
    }

    public static SharedCounter open(Plait plait, String name, View view) {
        return new SharedCounter(plait.open(name, CounterState.class, view.preferRemote()));
    }

    /** In a transaction, this conflicts with every change. */
    public long get() {
        return state.get();
    }

    /** It reads nothing, so it never conflicts, in a transaction or outside. */
    public void add(long amount) {
        state.add(amount);
    }

    public void increment() {
        state.add(1);
    }

    /** Returns the sum that this very addition made. In a transaction it is a read too; outside, it never conflicts. */
    public long addAndGet(long amount) {
        return state.addAndGet(amount);
    }

    public void set(long value) {
        state.set(value);
    }

    @Override
    public String toString() {
        return Long.toString(get());
    }
}
