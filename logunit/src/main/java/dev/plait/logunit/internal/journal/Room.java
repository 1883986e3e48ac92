package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.DiskFullException;
import dev.plait.logunit.internal.store.StoreException;
import java.io.IOException;
import java.util.List;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Knows how much the journal can take without touching the file system, and keeps spare segments coming. It belongs to
 * the loop.
 *
 * <p>A frame never spans segments, so the room is the largest single free stretch: any mix of sizes fits there. Of it,
 * ordinary entries leave the reserve alone, and trims leave half of that for the bounds that recycling carries forward.
 * Many streams take more trims to free a segment than one stretch can spare, so ordinary entries also leave the ballast,
 * which may lie in any of the spares.
 */
@Slf4j
@RequiredArgsConstructor(access = AccessLevel.PACKAGE)
public final class Room {
    private static final long RETRY_NANOS = 250_000_000;

    private final Journal.Setup setup;
    private final Journal.Owner owner;
    private final SpareSegments spares;
    private final List<Segment> segments;

    private int wantedBytes;
    /** The size of the file that could not be made. */
    private int refusedBytes;

    private boolean creating;
    private boolean pausing;
    private @Nullable String fullReason;

    public long bytes(boolean trims) {
        if (trims) {
            return Math.max(0, largestStretch() - reserve() / 2);
        }
        long free = spares.diskBytes() + active().capacity - active().end;
        return Math.max(0, Math.min(largestStretch(), free - spares.ballast()) - reserve());
    }

    /** The largest frame that fits, with no regard for the reserve. */
    public int largestStretch() {
        return Math.max(active().capacity - active().end, spares.largest());
    }

    /** Whether leaving the active segment now, and writing this much more, would keep the room that was promised. */
    public boolean survivesRoll(long moreBytes) {
        return spares.largest() >= bytes(false) + moreBytes;
    }

    /** Replaces any earlier wish. One that takes a smaller file than the disk has refused is tried at once. */
    public void want(long bytes) {
        wantedBytes = (int) Math.min(bytes, SegmentSizes.MAX_BYTES / 2);
        if (fullReason != null && leastFile(wantedBytes) < refusedBytes) {
            pausing = false;
            setFullReason(null);
        }
        provide();
    }

    public @Nullable String fullReason() {
        return fullReason;
    }

    /** Starts on another spare if one is wanted, or soon will be. */
    public void provide() {
        if (creating && isLate(wantedBytes)) {
            spares.hurry(true);
        }
        if (creating || pausing || setup.chores().stopped()) {
            return;
        }
        int reserve = reserve();
        Segment active = active();
        long spare = Math.min(spares.largest(), spares.diskBytes() - spares.ballast());
        boolean soon = spare < 2L * reserve && (active.end > active.capacity / 8 || bytes(false) < reserve);
        int wanted = wantedBytes > bytes(false) ? wantedBytes : 0;
        wantedBytes = 0;
        if (!soon && wanted == 0) {
            setFullReason(null);
            return;
        }
        creating = true;
        spares.hurry(isLate(wanted));
        int least = leastFile(wanted);
        // The reserve grows with the streams, and must not outgrow the new spare before it is used.
        int preferred = Math.max(setup.sizes().next(active.capacity, journalBytes()), least + 2 * reserve);
        spares.create(preferred, least, this::onCreated, e -> onTrouble(e, wanted, least));
    }

    private boolean isLate(int wanted) {
        return wanted > bytes(false) || active().end > active().capacity / 2;
    }

    private int leastFile(int wanted) {
        return Math.max(wanted, reserve()) + reserve();
    }

    private void onCreated() {
        creating = false;
        spares.hurry(false);
        onRecycled();
    }

    private void onTrouble(IOException e, int wanted, int least) {
        creating = false;
        if (wanted > 0 && spares.keepLargest(1)) {
            want(wanted);
            return;
        }
        refusedBytes = least;
        pausing = true;
        setup.loop().schedule(RETRY_NANOS, () -> {
            pausing = false;
            provide();
        });
        setFullReason(
                e instanceof DiskFullException
                        ? e.getMessage()
                        : StoreException.of("add a segment to", setup.disk().location(), e)
                                .getMessage());
    }

    void onRecycled() {
        pausing = false;
        setFullReason(null);
        provide();
        owner.onRoomChanged();
    }

    private void setFullReason(@Nullable String reason) {
        boolean changed = (reason == null) != (fullReason == null);
        fullReason = reason;
        if (changed) {
            if (reason != null) {
                log.warn("The journal cannot grow. {}", reason);
            }
            owner.onRoomChanged();
        }
    }

    long journalBytes() {
        return segments.stream().mapToLong(segment -> segment.capacity).sum();
    }

    private int reserve() {
        return setup.sizes().reserve(owner.streamBytes());
    }

    private Segment active() {
        return segments.get(segments.size() - 1);
    }
}
