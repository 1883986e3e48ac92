package dev.plait.logunit.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.protocol.internal.message.Message.Follow;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.ScanLog;
import dev.plait.protocol.internal.message.Message.StretchReply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Holds clients' {@link Follow} requests during one epoch, and answers each as soon as the log has something for it.
 * Owned by the node's loop.
 *
 * <p>Requests that have been matched against the log up to the same address form a group, and groups merge as they catch
 * up with each other. So the log is gone through once for all who keep up, an entry costs nothing for those whom it does not
 * concern, and nothing is queued for a slow client: it asks again when it is ready.
 */
@RequiredArgsConstructor
public final class Followers {
    /** A request learns of its progress after this many addresses, so that it never resumes from far back. */
    private static final long PROGRESS_ADDRESSES = 65_536;

    private static final int REPLY_BYTES = 256 << 10;

    /** More than a scan finds, so that whoever copies the log has none of it read twice. */
    private static final int WHOLE_LOG_REPLY_BYTES = 768 << 10;

    // Past either of these, a request is answered without its cue.
    private static final int HELD_BYTES = 32 << 10;
    private static final long ALL_HELD_BYTES = 32 << 20;

    /** Gets the first of the entries in a committed range. */
    interface Source {
        void scan(ScanLog range, Consumer<Reply> reply);
    }

    private final EntryStore store;
    private final Source source;
    private final NavigableMap<Long, Group> groups = new TreeMap<>();
    private final Set<Parked> oldestFirst = new LinkedHashSet<>();

    // One scan is for the newest group, so that none who are far behind delay it. The other takes the rest in turn.
    private final Lane newest = new Lane();
    private final Lane others = new Lane();
    private long scans;
    private long heldBytes;

    /** Null until somebody follows. */
    private @Nullable LogTail tail;

    private static final class Lane {
        long from = -1;
        boolean busy;

        boolean isAt(long address) {
            return busy && from == address;
        }
    }

    private static final class Group {
        final Map<String, Set<Parked>> bySubject = new LinkedHashMap<>();
        long through;
        int size;

        void add(Parked parked) {
            bySubject
                    .computeIfAbsent(parked.request.subject(), subject -> new LinkedHashSet<>())
                    .add(parked);
            parked.group = this;
            size++;
        }

        List<Parked> all() {
            return bySubject.values().stream().flatMap(Set::stream).toList();
        }
    }

    /** One request. */
    @RequiredArgsConstructor
    public static final class Parked {
        final Follow request;
        final Consumer<Reply> reply;
        private @Nullable Group group;
        private boolean over;

        /** The entries that wait for the cue. */
        private final List<Entry> held = new ArrayList<>(0);

        private long bytes;

        /** A stretch may begin before this, and repeat entries that it holds. */
        private long through;
    }

    /** Takes a request whose address is committed here. */
    void add(Parked parked) {
        if (!parked.over) {
            Group group = groups.computeIfAbsent(parked.request.after(), after -> new Group());
            group.through = parked.request.after();
            parked.through = parked.request.after();
            group.add(parked);
            oldestFirst.add(parked);
            tail = tail != null ? tail : new LogTail();
            Stretch missed = tail.after(group.through);
            if (missed != null) {
                match(group.through, missed);
            }
            scanWhatIsDue();
        }
    }

    public void remove(Parked parked) {
        parked.over = true;
        Group group = parked.group;
        if (group != null && oldestFirst.remove(parked)) {
            heldBytes -= parked.bytes;
            group.bySubject.computeIfPresent(
                    parked.request.subject(), (subject, all) -> all.remove(parked) && all.isEmpty() ? null : all);
            if (--group.size == 0) {
                groups.remove(group.through, group);
            }
        }
    }

    /** Takes the entries that the mark is about to pass while they are still at hand, if this node has them all. */
    public Runnable beforeMark(long mark) {
        LogTail recent = tail;
        if (recent == null) {
            return () -> {};
        }
        long after = store.mark();
        List<Entry> entries =
                store.held().stream().filter(entry -> entry.address() <= mark).toList();
        return () -> {
            if (mark > after && entries.size() == mark - after) {
                recent.add(after, entries);
                match(after, new Stretch(entries, mark, true));
            }
            scanWhatIsDue();
        };
    }

    private void scanWhatIsDue() {
        NavigableMap<Long, Group> behind = groups.headMap(store.mark(), false);
        if (!behind.isEmpty() && !newest.busy && !others.isAt(behind.lastKey())) {
            scan(newest, behind.lastKey());
        }
        if (!behind.isEmpty() && !others.busy) {
            long next = Objects.requireNonNullElse(behind.higherKey(others.from), behind.firstKey());
            next = newest.isAt(next) ? behind.firstKey() : next;
            if (!newest.isAt(next)) {
                scan(others, next);
            }
        }
    }

    private void scan(Lane lane, long after) {
        lane.busy = true;
        lane.from = after;
        source.scan(new ScanLog(scans++, after, store.mark()), reply -> {
            lane.busy = false;
            Group group = groups.get(after);
            if (reply instanceof StretchReply found) {
                match(after, found.stretch());
            } else if (group != null && reply instanceof Refused refused) {
                group.all()
                        .forEach(parked ->
                                answer(parked, new Refused(parked.request.id(), refused.refusal(), refused.reason())));
            }
            scanWhatIsDue();
        });
    }

    /** Moves every group that stands within the stretch to its end, less the requests that this answers. */
    private void match(long after, Stretch stretch) {
        NavigableMap<Long, Group> within = groups.subMap(after, true, stretch.through(), false);
        Group group = within.values().stream().reduce(Followers::merge).orElse(null);
        if (group == null) {
            return;
        }
        within.clear();
        group.through = -1;
        Map<String, List<Entry>> found = entriesBySubject(stretch.entries(), group.bySubject.keySet());
        List<Parked> due = stretch.whole()
                ? found.keySet().stream()
                        .flatMap(subject -> requireNonNull(group.bySubject.get(subject)).stream())
                        .toList()
                : group.all();
        for (Parked parked : due) {
            offer(parked, found.getOrDefault(parked.request.subject(), List.of()), stretch);
        }
        if (group.size > 0) {
            groups.merge(stretch.through(), group, Followers::merge).through = stretch.through();
        }
        reportProgress();
    }

    private static Group merge(Group one, Group other) {
        Group larger = one.size >= other.size ? one : other;
        (one.size >= other.size ? other : one).all().forEach(larger::add);
        return larger;
    }

    private static Map<String, List<Entry>> entriesBySubject(List<Entry> entries, Set<String> wanted) {
        Map<String, List<Entry>> found = new LinkedHashMap<>();
        if (wanted.contains(Subjects.WHOLE_LOG)) {
            found.put(Subjects.WHOLE_LOG, entries);
        }
        for (Entry entry : entries) {
            for (Part part : entry.parts()) {
                String subject = Subjects.of(part.stream());
                if (part.kind() == Part.Kind.DATA && wanted.contains(subject)) {
                    List<Entry> own = found.computeIfAbsent(subject, first -> new ArrayList<>());
                    if (own.isEmpty() || own.get(own.size() - 1).address() != entry.address()) {
                        own.add(narrowed(entry, subject));
                    }
                }
            }
        }
        return found;
    }

    private static Entry narrowed(Entry entry, String subject) {
        List<Part> parts = entry.parts().stream()
                .filter(part -> part.kind() == Part.Kind.DATA
                        && Subjects.of(part.stream()).equals(subject))
                .toList();
        return new Entry(entry.address(), entry.origin(), entry.commitMillis(), parts);
    }

    private void offer(Parked parked, List<Entry> entries, Stretch stretch) {
        long through = stretch.through();
        boolean due = !stretch.whole();
        int limit = parked.request.subject().equals(Subjects.WHOLE_LOG) ? WHOLE_LOG_REPLY_BYTES : REPLY_BYTES;
        for (Entry entry : entries) {
            if (parked.bytes >= limit) {
                through = entry.address() - 1;
                break;
            } else if (entry.address() > parked.through) {
                long bytes = EntryCodec.maxBytes(entry.parts());
                parked.held.add(entry);
                parked.bytes += bytes;
                parked.through = entry.address();
                heldBytes += bytes;
                due = due
                        || parked.bytes > HELD_BYTES
                        || heldBytes > ALL_HELD_BYTES
                        || hasCue(entry, parked.request.cue());
            }
        }
        if (due) {
            answer(parked, through, stretch.whole());
        }
    }

    private static boolean hasCue(Entry entry, byte[] cue) {
        for (Part part : entry.parts()) {
            byte[] payload = part.payload();
            for (int at = 0; at + cue.length <= payload.length; at++) {
                if (Arrays.equals(payload, at, at + cue.length, cue, 0, cue.length)) {
                    return true;
                }
            }
        }
        return false;
    }

    private void reportProgress() {
        while (!oldestFirst.isEmpty()) {
            Parked oldest = oldestFirst.iterator().next();
            long through = requireNonNull(oldest.group).through;
            if (through - oldest.request.after() < PROGRESS_ADDRESSES) {
                return;
            }
            answer(oldest, through, true);
        }
    }

    private void answer(Parked parked, long through, boolean whole) {
        answer(parked, new StretchReply(parked.request.id(), new Stretch(parked.held, through, whole)));
    }

    private void answer(Parked parked, Reply reply) {
        if (!parked.over) {
            remove(parked);
            parked.reply.accept(reply);
        }
    }
}
