package dev.plait.runtime.internal.view;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.UnplayableException;
import dev.plait.runtime.internal.object.Version;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The older versions of one object. State is never rolled back: a version that is gone is rebuilt by copying an earlier
 * one and replaying the log from there.
 *
 * <p>A class that forks leaves its versions here for free, for as long as an open snapshot could want them. Any other
 * class has none until one is first missed. That one costs a replay from the last checkpoint; from then on a copy
 * trails the view, so that later misses replay only what has been added since.
 */
@RequiredArgsConstructor
final class History {
    private static final int MAX_FORKS = 64;
    private static final int MAX_COPIES = 4;

    /** Going through more than these at every write would cost more than the write, so it waits until they are too many. */
    private static final int FEW_FORKS = 8;
    /** A replay longer than this is worth a copy to spare the other open snapshots the same work. */
    private static final int LONG_REPLAY = 32;

    private final LogAccess log;
    private final String stream;
    private final ObjectClass type;
    private final Loader loader;
    private final Snapshots snapshots;
    /** One rebuild from the log at a time, so that those who wait can start from its result. */
    private final Gate gate;

    private final RecentEntries recent = new RecentEntries();
    /** Frozen versions, oldest first. Replaced under this object's monitor. */
    private volatile List<Version> kept = List.of();

    /** A frozen version that is exact at a committed address. */
    Version at(long address) {
        Version near = fromMemory(address);
        if (near != null) {
            return near;
        }
        long deadline = gate.enter();
        try {
            Version floor = floor(address);
            return floor != null && floor.through() >= address ? floor : rebuild(floor, address, deadline);
        } finally {
            gate.leave();
        }
    }

    /** The same, or null if that would take the log. */
    @Nullable
    Version fromMemory(long address) {
        Version floor = floor(address);
        if (floor == null || floor.through() >= address) {
            return floor;
        }
        StreamPage page = recent.page(floor.through(), address);
        if (page == null) {
            return null;
        }
        try {
            Version version = copyOf(floor);
            replay(version, page, 0);
            return keep(version);
        } catch (UnplayableException e) {
            // A rebuild meets it again, and looks for a base beyond it.
            return null;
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

    /** Drops what {@link #onAdvance} kept for snapshots that have ended since. Returns whether it held anything. */
    boolean prune(Version head) {
        if (kept.isEmpty() || !type.forks()) {
            return false;
        }
        update(null, head.address());
        List<Version> left = kept;
        recent.forgetThrough(left.isEmpty() ? Long.MAX_VALUE : left.get(0).address());
        return true;
    }

    synchronized void clear() {
        kept = List.of();
        recent.forgetThrough(Long.MAX_VALUE);
    }

    /** Versions are left out: forks share their state, and there are few copies. */
    long heapBytes() {
        return recent.bytes();
    }

    private @Nullable Version floor(long address) {
        List<Version> versions = kept;
        for (int i = versions.size() - 1; i >= 0; i--) {
            if (versions.get(i).address() <= address) {
                return versions.get(i);
            }
        }
        return null;
    }

    private Version rebuild(@Nullable Version floor, long address, long firstDeadline) {
        Loader.Loaded base = loader.baseBeyond(floor == null ? -1 : floor.through(), address, false);
        Version version = base != null ? base.version() : copyOf(requireNonNull(floor));
        long deadline = firstDeadline;
        long played = 0;
        while (version.through() < address) {
            try {
                StreamPage page = log.read(StreamRange.forward(stream, version.through(), address), deadline)
                        .await();
                replay(version, page, played);
                played += page.entries().size();
            } catch (TrimmedException e) {
                // The trim has passed the newest base at that address, so this says what is too old.
                var unused = loader.base(address, false);
                throw e;
            }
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
            loader.play(version, entry, false);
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
        List<Version> all = new ArrayList<>(kept.size() + 1);
        all.addAll(kept);
        if (added != null) {
            int at = all.size();
            while (at > 0 && all.get(at - 1).address() > added.address()) {
                at--;
            }
            all.add(at, added);
            if (all.size() > FEW_FORKS && all.size() <= MAX_FORKS) {
                kept = all;
                return;
            }
        }
        List<Version> needed = new ArrayList<>(all.size());
        Snapshots.Open open = snapshots.open();
        for (int i = 0; i < all.size(); i++) {
            long next = i + 1 < all.size() ? all.get(i + 1).address() : end;
            if (next == Long.MAX_VALUE || open.anyWithin(all.get(i).address(), next)) {
                needed.add(all.get(i));
            }
        }
        if (needed.size() > (type.forks() ? MAX_FORKS : MAX_COPIES)) {
            // Readers mostly want the newest. Only a replay from the start could replace the oldest.
            for (int i = needed.size() / 2 - 1; i > 0; i -= 2) {
                needed.remove(i);
            }
        }
        kept = needed;
    }
}
