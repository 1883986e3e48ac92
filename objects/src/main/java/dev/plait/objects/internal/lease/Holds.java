package dev.plait.objects.internal.lease;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongConsumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** What the threads of this process hold of one lock. A thread's read and write holds share one claim. */
@RequiredArgsConstructor
public final class Holds {
    private final String name;
    private final Claimant claimant;
    private final Map<Thread, Hold> byThread = new ConcurrentHashMap<>();
    private final List<LongConsumer> listeners = new CopyOnWriteArrayList<>();

    @RequiredArgsConstructor
    private static final class Hold {
        final Claimant.Grant grant;
        long reads;
        long writes;
    }

    /** One way to wait for a claim. */
    public interface Wait<E extends Exception> {
        Claimant.@Nullable Grant acquire(int weight, LongConsumer onLost) throws E;
    }

    public <E extends Exception> boolean enter(boolean exclusive, Wait<E> wait) throws E {
        claimant.requireNoTransaction();
        Hold hold = byThread.get(Thread.currentThread());
        if (hold == null) {
            Claimant.Grant grant = wait.acquire(exclusive ? Claims.EXCLUSIVE : 1, this::tell);
            if (grant == null) {
                return false;
            }
            hold = new Hold(grant);
            byThread.put(Thread.currentThread(), hold);
        } else if (exclusive && hold.writes == 0) {
            throw new IllegalMonitorStateException(
                    "This thread holds the read lock of '" + name + "', and would wait for itself. Unlock that first.");
        } else if (!hold.grant.isValid()) {
            throw claimant.lost(hold.grant.token());
        }
        hold.writes += exclusive ? 1 : 0;
        hold.reads += exclusive ? 0 : 1;
        return true;
    }

    public void leave(boolean exclusive) {
        claimant.requireNoTransaction();
        Hold hold = require(exclusive);
        hold.writes -= exclusive ? 1 : 0;
        hold.reads -= exclusive ? 0 : 1;
        if (hold.writes + hold.reads == 0) {
            byThread.remove(Thread.currentThread());
            hold.grant.release();
        } else if (exclusive && hold.writes == 0) {
            hold.grant.lighten(1);
        }
    }

    public long token(boolean exclusive) {
        return require(exclusive).grant.token();
    }

    public boolean isHeld(boolean exclusive) {
        Hold hold = find(exclusive);
        return hold != null && hold.grant.isValid();
    }

    public void onLost(LongConsumer listener) {
        listeners.add(listener);
    }

    private void tell(long token) {
        listeners.forEach(listener -> claimant.callBack(() -> listener.accept(token)));
    }

    private @Nullable Hold find(boolean exclusive) {
        Hold hold = byThread.get(Thread.currentThread());
        return hold != null && (exclusive ? hold.writes : hold.reads) > 0 ? hold : null;
    }

    private Hold require(boolean exclusive) {
        Hold hold = find(exclusive);
        if (hold == null) {
            throw new IllegalMonitorStateException("This thread has not locked '" + name + "' through this object.");
        }
        return hold;
    }
}
