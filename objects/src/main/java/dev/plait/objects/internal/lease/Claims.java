package dev.plait.objects.internal.lease;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.StoredAs;
import dev.plait.runtime.Unchecked;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue of claims on a capacity. Those at its head that fit are granted, so a claim that has been granted stays so until
 * it is released. Each belongs to a lease, and anyone may release one whose lease has ended.
 */
public abstract class Claims {
    /** With a weight of this, a claim on a lock shuts out all others. */
    public static final int EXCLUSIVE = Integer.MAX_VALUE;

    static final int MAX_CLAIMS = 65_536;

    private final int capacity;
    private List<Claim> queue = new ArrayList<>();
    private long lastToken;

    /** One claim. Later ones have greater tokens. */
    public record Claim(long id, long lease, int weight, long token, String label) {}

    enum Standing {
        ABSENT,
        WAITING,
        GRANTED
    }

    /**
     * Where a claim stands.
     *
     * @param blocker the last claim ahead of it that cannot be granted together with it, if there is one
     */
    record Place(Standing standing, long token, @Nullable Long blocker) {}

    Claims(int capacity) {
        this.capacity = capacity;
    }

    @Unchecked // Only the forks call it, on a copy that nobody has yet.
    private <T extends Claims> T copyTo(T fork) {
        Claims copy = fork;
        copy.queue = new ArrayList<>(queue);
        copy.lastToken = lastToken;
        return fork;
    }

    @Accessor
    public int capacity() {
        return capacity;
    }

    // The keyed methods change the others' standing, but not whether they are there, which is all that a commit relies
    // on.
    @MutatorAccessor(name = "claimAdd")
    @Unchecked
    Place add(@ConflictKey long id, long lease, int weight, String label, boolean waits) {
        if (queue.size() >= MAX_CLAIMS) {
            return new Place(Standing.ABSENT, 0, null);
        }
        // The time keeps tokens rising when the object is deleted, rolled back or restored.
        lastToken = Math.max(lastToken + 1, ChronoUnit.MICROS.between(Instant.EPOCH, CallContext.now()));
        queue.add(new Claim(id, lease, weight, lastToken, label));
        Place place = placeOf(id);
        if (place.standing() == Standing.WAITING && !waits) {
            queue.remove(queue.size() - 1);
            return new Place(Standing.ABSENT, lastToken, null);
        }
        return place;
    }

    @Mutator(name = "claimRelease")
    @Unchecked
    void release(@ConflictKey long id) {
        queue.removeIf(claim -> claim.id() == id);
    }

    @Mutator(name = "claimLighten")
    @Unchecked
    void lighten(@ConflictKey long id, int weight) {
        queue.replaceAll(old -> old.id() == id
                ? new Claim(id, old.lease(), Math.min(weight, old.weight()), old.token(), old.label())
                : old);
    }

    @Accessor
    boolean has(@ConflictKey long id) {
        return indexOf(id) >= 0;
    }

    @Accessor
    Place placeOf(long id) {
        int index = indexOf(id);
        if (index < 0) {
            return new Place(Standing.ABSENT, 0, null);
        }
        Claim claim = queue.get(index);
        if (index < granted()) {
            return new Place(Standing.GRANTED, claim.token(), null);
        }
        int ahead = index - 1;
        while (ahead >= 0 && (long) queue.get(ahead).weight() + claim.weight() <= capacity) {
            ahead--;
        }
        return new Place(
                Standing.WAITING,
                claim.token(),
                ahead < 0 ? null : queue.get(ahead).id());
    }

    /** The granted claims, and as many of those that wait behind them. */
    @Accessor
    List<Claim> head(int waiting) {
        return List.copyOf(queue.subList(0, Math.min(queue.size(), granted() + waiting)));
    }

    private int indexOf(long id) {
        int index = queue.size() - 1;
        while (index >= 0 && queue.get(index).id() != id) {
            index--;
        }
        return index;
    }

    private int granted() {
        int count = 0;
        for (long left = capacity; count < queue.size() && queue.get(count).weight() <= left; count++) {
            left -= queue.get(count).weight();
        }
        return count;
    }

    @StoredAs("SharedLock")
    public static class OfLock extends Claims {
        public OfLock() {
            super(EXCLUSIVE);
        }

        public OfLock fork() {
            return super.copyTo(new OfLock());
        }
    }

    @StoredAs("SharedSemaphore")
    public static class OfSemaphore extends Claims {
        public OfSemaphore(int permits) {
            super(permits);
        }

        public OfSemaphore fork() {
            return super.copyTo(new OfSemaphore(capacity()));
        }
    }

    @StoredAs("LeaderElection")
    public static class OfElection extends Claims {
        public OfElection() {
            super(1);
        }

        public OfElection fork() {
            return super.copyTo(new OfElection());
        }
    }
}
