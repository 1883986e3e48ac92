package dev.plait.objects.internal.state;

import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.StoredAs;

/** How many numbers an id generator has given out. */
@StoredAs("IdGenerator")
public class Blocks {
    private long taken;

    public Blocks fork() {
        Blocks fork = new Blocks();
        fork.taken = taken;
        return fork;
    }

    /** Returns the block's last number. */
    @MutatorAccessor(name = "takeIds")
    public long take(long count) {
        taken = Math.addExact(taken, count);
        return taken;
    }
}
