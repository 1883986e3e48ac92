package dev.plait.runtime.internal.inspect;

import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.life.Catalog;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Payload;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * The entries of an object and all its descendants, merged by address, up to the moment of its making. It belongs to one
 * thread. It holds a few hundred bytes for each descendant, and at most {@link #MAX_HELD_BYTES} of entries ahead.
 */
public final class FamilyHistory {
    private static final long MAX_HELD_BYTES = 8 << 20;
    private static final long ENTRY_BYTES = 128;
    private static final int ENTRIES_AHEAD = 32_768;

    private final LogAccess log;
    private final Lifeline root;
    private final long through;
    private final long trimmedThrough;
    private final int pageEntries;
    private final PriorityQueue<Source> sources = new PriorityQueue<>(
            Comparator.<Source>comparingLong(source -> source.next).thenComparing(source -> source.name.full()));
    private long heldBytes;
    private @Nullable Life life;

    /** What one entry did to one object. */
    public record Share(ObjectName name, List<Op> steps) {}

    /**
     * What one entry did to the family. A parent's share comes before its children's.
     *
     * @param life the root's after the entry or, if that deleted it, before
     */
    public record Commit(
            long address, long commitMillis, @Nullable Life life, List<Share> shares) {}

    /** Begins after an address or, if that is later, where the history of all the family is whole. */
    public FamilyHistory(LogAccess log, ObjectName name, long after) {
        this.log = log;
        this.root = new Lifeline(log, name);
        this.through = root.refresh().through();
        List<ObjectName> family = new ArrayList<>(List.of(name));
        family.addAll(new Catalog(log).descendants(name));
        long trim = root.tooOld(0).trimmedThrough();
        List<ObjectName> written = new ArrayList<>();
        for (ObjectName member : family) {
            StreamBounds bounds = log.bounds(member.stream(), log.deadline()).await();
            trim = Math.max(trim, bounds.trimmedThrough());
            if (bounds.tail() > Math.max(after, trim)) {
                written.add(member);
            } else if (member.isRoot() && bounds.tail() == 0) {
                throw new NoSuchObjectException("There is no object '" + name + "', and no history of one.");
            }
        }
        this.trimmedThrough = trim;
        this.pageEntries = Math.min(Limits.PAGE_ENTRIES, 1 + ENTRIES_AHEAD / family.size());
        long start = Math.max(after, trim);
        this.life = start < through && start > 0 ? root.at(start + 1).life() : null;
        written.forEach(member -> advance(new Source(member), start));
    }

    /** Some of the family's history up to this address is gone, so none of it is shown. */
    public long trimmedThrough() {
        return trimmedThrough;
    }

    /** Null at the end. */
    public @Nullable Commit next() {
        while (!sources.isEmpty()) {
            long address = sources.element().next;
            long millis = 0;
            List<Share> shares = new ArrayList<>();
            while (!sources.isEmpty() && sources.element().next == address) {
                Source source = sources.remove();
                StreamEntry entry = take(source);
                millis = entry.commitMillis();
                List<Op> steps = stepsOf(source, entry);
                if (!steps.isEmpty()) {
                    shares.add(new Share(source.name, steps));
                }
                advance(source, address);
            }
            if (!shares.isEmpty()) {
                return new Commit(address, millis, life, shares);
            }
        }
        return null;
    }

    public static Payload decode(ObjectName name, long address, byte[] payload) {
        try {
            return Payload.decode(payload);
        } catch (MalformedException e) {
            throw new PlaitException(
                    "The entry of '" + name + "' at address " + address + " has " + e.getMessage() + ". Upgrade Plait.",
                    e);
        }
    }

    /** None if the entry is void. */
    private List<Op> stepsOf(Source source, StreamEntry entry) {
        Payload payload = decode(source.name, entry.address(), entry.payload());
        if (payload.revision() != 0) {
            if (source.revision == null) {
                source.revision =
                        new Lifeline(log, source.name).at(entry.address()).revision();
            }
            if (source.revision != payload.revision()) {
                return List.of();
            }
        }
        for (Op step : payload.ops()) {
            if (step instanceof Op.Change change) {
                source.revision = Life.revisionOf(change.life());
                life = source.name.isRoot() && change.life() != null ? change.life() : life;
            }
        }
        return payload.ops();
    }

    private StreamEntry take(Source source) {
        if (source.ahead.isEmpty()) {
            return read(source, source.next - 1, 1).get(0);
        }
        StreamEntry entry = source.ahead.remove();
        heldBytes -= bytesOf(entry);
        return entry;
    }

    /** Puts it back in line if it has more. An entry for which there is no room is read again when its turn comes. */
    private void advance(Source source, long after) {
        if (source.ahead.isEmpty()) {
            List<StreamEntry> page = read(source, after, heldBytes < MAX_HELD_BYTES / 2 ? pageEntries : 1);
            if (page.isEmpty()) {
                return;
            }
            source.next = page.get(0).address();
            for (int i = 0; i < page.size() && heldBytes + bytesOf(page.get(i)) <= MAX_HELD_BYTES; i++) {
                source.ahead.add(page.get(i));
                heldBytes += bytesOf(page.get(i));
            }
        } else {
            source.next = source.ahead.element().address();
        }
        sources.add(source);
    }

    private List<StreamEntry> read(Source source, long after, int limit) {
        try {
            return after >= through
                    ? List.of()
                    : log.read(new StreamRange(source.name.stream(), after, through, false, limit), log.deadline())
                            .await()
                            .entries();
        } catch (TrimmedException e) {
            throw new TrimmedException(
                    "The history of '" + root.name() + "' has been trimmed through address " + e.trimmedThrough()
                            + " while it was being read. Read on from there.",
                    e.trimmedThrough());
        }
    }

    private static long bytesOf(StreamEntry entry) {
        return entry.payload().length + ENTRY_BYTES;
    }

    @RequiredArgsConstructor
    private static final class Source {
        final ObjectName name;
        final Queue<StreamEntry> ahead = new ArrayDeque<>(1);
        long next;

        /** Null until it is needed, or a step shows it. */
        @Nullable
        Long revision;
    }
}
