package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.client.StreamNames;
import dev.plait.runtime.internal.object.Key;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Version;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One object in one client, shared by all its proxies and threads.
 *
 * <p>Readers play the log back themselves; nothing runs in the background, so a client that only writes holds no state.
 * The head of a class that forks is frozen and replaced, and its readers take no lock. Any other head is changed in
 * place under its lock. Playback goes no further than the reader needs, which leaves the head at a transaction's
 * snapshot unless someone has already asked for more.
 */
public final class ObjectView {
    private final String name;
    private final String stream;
    private final long streamHash;
    private final ObjectClass type;
    private final Player player;
    private final LogAccess log;
    private final Feed feed;
    private final History history;
    private final Gate gate;
    private final StaleReads staleReads;
    private volatile Version head;
    private volatile @Nullable Birth birth;
    /** Whether the last playback succeeded. */
    private volatile boolean loaded;

    /** When an object was created, and whether from a state that the application gave. */
    public record Birth(long address, boolean given) {}

    ObjectView(String name, ObjectClass type, Player player, OwnWrites log, Snapshots snapshots) {
        this.name = name;
        this.stream = StreamNames.ofObject(name);
        this.streamHash = KeyHash.hashStream(stream);
        this.type = type;
        this.player = player;
        this.log = log;
        this.feed = new Feed(log, stream);
        this.history = new History(log, stream, type, player, snapshots, new Gate(log, stream));
        this.gate = new Gate(log, stream);
        this.staleReads = new StaleReads(log, stream);
        this.head = emptyHead();
    }

    public String name() {
        return name;
    }

    public String stream() {
        return stream;
    }

    public long streamHash() {
        return streamHash;
    }

    public ObjectClass type() {
        return type;
    }

    public Player player() {
        return player;
    }

    /** The object's creation, or null if it does not exist yet. This asks the store until the answer is known. */
    public @Nullable Birth birth() {
        if (birth == null) {
            lookForBirth();
        }
        return birth;
    }

    /** Creates the object, unless it exists or someone else gets there first. */
    public void createIfAbsent(Supplier<Op.Creation> creation) {
        long deadline = log.deadline();
        while (birth == null) {
            long absentAt = lookForBirth();
            if (birth != null) {
                return;
            }
            Op.Creation op = creation.get();
            Write write = writeOf(List.of(op), List.of());
            Proposal proposal = new Proposal(List.of(write), absentAt, List.of(KeyHash.whole(stream)), 0);
            Outcome outcome = log.append(proposal, Map.of(stream, absentAt), log.deadline())
                    .await();
            if (outcome instanceof Outcome.Committed committed) {
                birth = new Birth(committed.address(), op.given());
            } else if (outcome instanceof Outcome.Conflicted conflict && System.nanoTime() - deadline >= 0) {
                throw new ConflictException(conflict.reason(), name, null);
            }
        }
    }

    /** The object's part of an entry with these steps. No keys means the whole object. */
    public Write writeOf(List<Op> ops, Collection<Key> keys) {
        long[] hashes = new long[keys.size()];
        int i = 0;
        for (Key key : keys) {
            hashes[i++] = key.hash();
        }
        return new Write(Part.data(stream, player.payloadOf(ops)), hashes);
    }

    /** Runs the reader on a version with this client's writes, and all others acknowledged over {@code staleNanos} ago. */
    public <R> R read(long staleNanos, Function<Version, R> reader) {
        while (true) {
            Version version = head;
            if (!log.isCurrent(streamHash, version.through())) {
                version = staleNanos == 0 ? catchUp() : staleReads.within(staleNanos, version, this::catchUp);
            }
            long stamp = version.lockForReading();
            try {
                if (!version.isDiscarded()) {
                    return reader.apply(version);
                }
            } finally {
                version.unlock(stamp);
            }
        }
    }

    /** Catches up if the view is new or stuck, so that a long or failing playback comes before a write, not after it. */
    public void load() {
        if (!loaded) {
            catchUp();
        }
    }

    /** Plays at least every entry up to a committed address, and returns the head. */
    public Version playThrough(long address) {
        Version version = head;
        long through = version.through();
        if (through >= address || log.isCurrent(streamHash, through)) {
            return version;
        }
        if (feed.fetchedThrough() < address) {
            feed.fetchLatest();
        }
        return advanceTo(address);
    }

    Version rebuild(long address) {
        return history.at(address);
    }

    private Version catchUp() {
        return advanceTo(feed.fetchLatest());
    }

    private long lookForBirth() {
        StreamPage page = log.read(new StreamRange(stream, 0, StreamRange.LATEST, false, 1), log.deadline())
                .await();
        if (!page.entries().isEmpty()) {
            StreamEntry first = page.entries().get(0);
            birth = new Birth(first.address(), player.creationIn(first).given());
        }
        return page.through();
    }

    private Version advanceTo(long target) {
        Version version = head;
        if (version.through() >= target) {
            return version;
        }
        long deadline = gate.enter();
        boolean succeeded = false;
        try {
            while (head.through() < target) {
                play(feed.pageAfter(head.through(), target, deadline), target);
                deadline = gate.progress();
            }
            succeeded = true;
            return head;
        } finally {
            loaded = succeeded;
            feed.onPlayed(head.through());
            gate.leave();
        }
    }

    private void play(StreamPage page, long target) {
        Version before = head;
        List<StreamEntry> due = new ArrayList<>(page.entries().size());
        // Beyond the target, the page still shows how long the stream stays as it is.
        long through = page.completeThrough();
        for (StreamEntry entry : page.entries()) {
            if (entry.address() > target) {
                through = entry.address() - 1;
                break;
            }
            if (entry.address() > before.through()) {
                due.add(entry);
            }
        }
        if (!due.isEmpty()) {
            before.extendTo(due.get(0).address() - 1);
            history.onAdvance(before, due);
            if (before.isFrozen()) {
                playOnFork(before, due);
            } else {
                playInPlace(before, due);
            }
        }
        head.extendTo(through);
    }

    private void playOnFork(Version before, List<StreamEntry> entries) {
        Version fork = History.copyOf(before);
        try {
            playAll(fork, entries);
        } finally {
            if (!fork.isDiscarded()) {
                head = fork.freeze();
            }
        }
    }

    private void playInPlace(Version version, List<StreamEntry> entries) {
        long stamp = version.lockForPlayback();
        try {
            playAll(version, entries);
        } finally {
            if (version.isDiscarded()) {
                head = emptyHead();
            }
            version.unlock(stamp);
        }
    }

    private void playAll(Version version, List<StreamEntry> entries) {
        for (StreamEntry entry : entries) {
            player.play(version, entry, true);
        }
    }

    private Version emptyHead() {
        Version empty = new Version(type);
        return type.forks() ? empty.freeze() : empty;
    }
}
