package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The older versions of one object. State is never rolled back: a version that is gone is rebuilt by copying an earlier
 * one and replaying the log from there.
 *
 * <p>A class that forks leaves its versions here for free, for as long as an open snapshot could want them. Any other
 * class has none until one is first missed. That one costs a replay from the start; from then on a base trails the
 * view, so that later misses replay only what has been added since.
 */
@RequiredArgsConstructor
final class History {
    private static final int MAX_FORKS = 64;
    private static final int MAX_COPIES = 4;
    /** A replay longer than this is worth a copy to spare the other open snapshots the same work. */
    private static final int LONG_REPLAY = 32;

    private final LogAccess log;
    private final String stream;
    private final ObjectClass type;
    private final Player player;
    private final Snapshots snapshots;
    /** One rebuild from the log at a time, so that those who wait can start from its result. */
    private final Gate gate;

    private final RecentEntries recent = new RecentEntries();
    /** Frozen versions, oldest first. Replaced under this object's monitor. */
    private volatile List<Version> kept = List.of();

    /** A frozen version that is exact at a committed address. */
    Version at(long address) {
        Version floor = floor(address);
        if (floor != null && floor.through() >= address) {
            return floor;
        }
        StreamPage page = floor == null ? null : recent.page(floor.through(), address);
        if (floor != null && page != null) {
            Version version = copyOf(floor);
            replay(version, page, 0);
            return keep(version);
        }
        long deadline = gate.enter();
        try {
            floor = floor(address);
            return floor != null && floor.through() >= address ? floor : rebuild(floor, address, deadline);
        } finally {
            gate.leave();
        }
    }

    /** Notes that the view is about to move past these entries, before any reader can see that it has. */
    void onAdvance(Version head, List<StreamEntry> entries) {
        if (!kept.isEmpty() || (head.isFrozen() && !snapshots.isEmpty())) {
            if (head.isFrozen()) {
                update(head, entries.get(entries.size() - 1).address());
            } else {
                update(null, Long.MAX_VALUE);
            }
            List<Version> bases = kept;
            recent.add(
                    head.address(),
                    entries,
                    bases.isEmpty() ? Long.MAX_VALUE : bases.get(0).address());
        }
    }

    private @Nullable Version floor(long address) {
        Version floor = null;
        for (Version version : kept) {
            if (version.address() <= address) {
                floor = version;
            }
        }
        return floor;
    }

    private Version rebuild(@Nullable Version floor, long address, long firstDeadline) {
        Version version = floor == null ? new Version(type) : copyOf(floor);
        long deadline = firstDeadline;
        long played = 0;
        while (version.through() < address) {
            StreamPage page = log.read(StreamRange.forward(stream, version.through(), address), deadline)
                    .await();
            replay(version, page, played);
            played += page.entries().size();
            deadline = gate.progress();
        }
        return keep(version);
    }

    private void replay(Version version, StreamPage page, long playedBefore) {
        long oldest = snapshots.oldest();
        long played = playedBefore;
        for (StreamEntry entry : page.entries()) {
            if (entry.address() > oldest && version.address() <= oldest && played > LONG_REPLAY) {
                keep(version.copy());
            }
            player.play(version, entry, false);
            played++;
        }
        version.extendTo(page.completeThrough());
    }

    private Version keep(Version version) {
        update(version.freeze(), Long.MAX_VALUE);
        return version;
    }

    static Version copyOf(Version version) {
        long stamp = version.lockForReading();
        try {
            return version.copy();
        } finally {
            version.unlock(stamp);
        }
    }

    /** Adds a version, and keeps those that are the nearest start for an open snapshot, or for any below {@code end}. */
    private synchronized void update(@Nullable Version added, long end) {
        List<Version> all = new ArrayList<>(kept);
        if (added != null) {
            all.add(added);
            all.sort(Comparator.comparingLong(Version::address));
        }
        List<Version> needed = new ArrayList<>();
        for (int i = 0; i < all.size(); i++) {
            long next = i + 1 < all.size() ? all.get(i + 1).address() : end;
            if (next == Long.MAX_VALUE || snapshots.anyWithin(all.get(i).address(), next)) {
                needed.add(all.get(i));
            }
        }
        if (needed.size() > (type.forks() ? MAX_FORKS : MAX_COPIES)) {
            needed.remove(closestToItsPredecessor(needed));
        }
        kept = needed;
    }

    /** The cheapest version to lose. The oldest is never it, as only a replay from the start could replace that. */
    private static int closestToItsPredecessor(List<Version> versions) {
        int closest = 1;
        long least = Long.MAX_VALUE;
        for (int i = 1; i < versions.size() - 1; i++) {
            long gap = versions.get(i).address() - versions.get(i - 1).address();
            if (gap < least) {
                least = gap;
                closest = i;
            }
        }
        return closest;
    }
}
