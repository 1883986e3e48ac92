package dev.plait.objects.internal.state;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.StoredAs;

/** The number behind a counter. */
@StoredAs("SharedCounter")
public class CounterState {
    private long value;

    public CounterState fork() {
        CounterState fork = new CounterState();
        fork.value = value;
        return fork;
    }

    @Accessor
    public long get() {
        return value;
    }

    @Mutator(name = "counterSet")
    public void set(long next) {
        value = next;
    }

    @Mutator(name = "counterAdd")
    public void add(long amount) {
        value += amount;
    }

    @MutatorAccessor(name = "counterAddAndGet")
    public long addAndGet(long amount) {
        value += amount;
        return value;
    }
}
