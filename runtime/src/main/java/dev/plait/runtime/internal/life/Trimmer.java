package dev.plait.runtime.internal.life;

import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.internal.client.LogAccess;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;

/**
 * Releases the history that lies below a base, once that base is older than the history window, every named snapshot and every hold.
 * It needs no class, and any number may run at once.
 *
 * <p>The snapshots are read before the life stream. A rollback is conditional on its snapshot, so either that is still
 * listed, or the reversion is seen and keeps its target.
 */
@RequiredArgsConstructor
public final class Trimmer {
    /** Trims nothing, but lets the entry that carries it onto a full disk. */
    public static final Write RELEASES_SPACE = Write.whole(Part.trim("object.release:", 0));

    /** What {@link #trim} returns once only a new event could make more history obsolete. */
    public static final long NEVER = Long.MAX_VALUE;

    private final LogAccess log;

    /**
     * Trims one object's streams.
     *
     * @param cutoffMillis history after this commit time stays
     * @return the commit time of the next base that the cutoff, a snapshot or a hold has yet to pass
     */
    public long trim(ObjectName name, long cutoffMillis, SnapshotTable.Table snapshots) {
        Lifeline line = new Lifeline(log, name);
        List<Event> events = new ArrayList<>();
        for (List<Event> page = line.eventsAfter(0, Limits.PAGE_ENTRIES); !page.isEmpty(); ) {
            events.addAll(page);
            page = line.eventsAfter(page.get(page.size() - 1).address(), Limits.PAGE_ENTRIES);
        }
        long needed = snapshots.horizon();
        long held = -1;
        long next = NEVER;
        for (int i = events.size() - 1; i >= 0; i--) {
            Event event = events.get(i);
            boolean freesAnything = i > 0 || event.kind() == Event.Kind.DELETION;
            if (event.kind() == Event.Kind.REVERSION) {
                needed = Math.min(needed, event.target());
            } else if (event.isBase() && freesAnything) {
                if (event.address() <= needed && event.commitMillis() <= cutoffMillis) {
                    // Most visits trim nothing, and need not ask.
                    held = held < 0 ? new TrimHolds(log).horizon() : held;
                    if (event.address() <= held) {
                        trimBelow(
                                name,
                                event,
                                i == events.size() - 1 ? Math.min(snapshots.through(), held) : event.address());
                        break;
                    }
                }
                next = event.commitMillis();
            }
        }
        return next;
    }

    /** Keeps the newest table, and those that a client may still be looking for. */
    public void trimSnapshots(SnapshotTable.Table snapshots, long cutoffMillis) {
        StreamBounds bounds = log.bounds(SnapshotTable.STREAM, log.deadline()).await();
        if (bounds.trimmedThrough() < snapshots.entry() - 1
                && log.read(snapshots.entry(), log.deadline()).await().commitMillis() <= cutoffMillis) {
            append(List.of(Part.trim(SnapshotTable.STREAM, snapshots.entry() - 1)));
        }
    }

    /** After a deletion, all up to {@code absentThrough} is void, such as a late write that had no guard. */
    private void trimBelow(ObjectName name, Event base, long absentThrough) {
        boolean deleted = base.kind() == Event.Kind.DELETION;
        long life = deleted ? base.address() : base.address() - 1;
        long rest = deleted ? absentThrough : life;
        Manifest manifest = base.manifest();
        List<Part> parts = new ArrayList<>();
        parts.add(Part.trim(name.lifeStream(), life));
        parts.add(Part.trim(name.stream(), manifest == null ? rest : Math.min(manifest.at(), life)));
        if (manifest != null) {
            // A client wrote the manifest, and must not get more trimmed through it than the window allows.
            parts.add(Part.trim(
                    name.checkpointStream(),
                    Math.min(manifest.partsGiven(base.address()).get(0) - 1, life)));
        } else if (log.bounds(name.checkpointStream(), log.deadline()).await().tail() != 0) {
            parts.add(Part.trim(name.checkpointStream(), rest));
        }
        if (!name.isRoot()) {
            parts.add(Part.trim(name.horizonStream(), life));
        }
        append(parts);
    }

    private void append(List<Part> trims) {
        var unused = log.append(
                        Proposal.unconditional(trims.stream().map(Write::whole).toList()), log.deadline())
                .await();
    }
}
