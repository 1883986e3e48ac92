package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.local.Standpoint;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.bytes.LostBytes;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.UnplayableException;
import dev.plait.runtime.internal.object.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One object in one client, shared by all its proxies and threads.
 *
 * <p>Readers play the log back themselves, so a client that only writes holds no state. The head of a class that forks is
 * frozen and replaced, and its readers take no lock. Any other head is changed in place under its lock. Playback goes no
 * further than the reader needs, which leaves the head at a transaction's snapshot unless someone has already asked for
 * more.
 *
 * <p>The head starts from the newest base. It goes back to the loader whenever the stream does not lead on: after a trim,
 * a rollback or an eviction, and when it is far behind.
 */
public final class ObjectView {
    /** About what a view takes before it holds any state. */
    private static final int OWN_HEAP_BYTES = 2048;

    private static final int PAGES_BEFORE_SKIPPING = 4;
    private static final int MAX_QUICK_ENTRIES = 256;

    /** A few such entries may wait for a reader who never comes, outside the budget. */
    private static final int MAX_OWN_ENTRY_BYTES = 1024;

    private final Surroundings around;
    private final LogAccess log;
    private final Lifeline line;
    private final String stream;
    private final long streamHash;
    private final ObjectClass type;
    private final Player player;
    private final Feed feed;
    private final Loader loader;
    private final Checkpointer checkpointer;
    private final History history;
    private final Gate gate;
    private final StaleReads staleReads;
    private final Budget.Ticket ticket = new Budget.Ticket(this);
    private final AtomicInteger resets = new AtomicInteger();

    /** Its {@code through} is 0 while nothing is loaded. */
    private volatile Version head;

    /** Whether the last playback succeeded. */
    private volatile boolean loaded;

    ObjectView(Surroundings around, ObjectName name, ObjectClass type, Player player) {
        this.around = around;
        this.log = around.log();
        this.line = new Lifeline(log, name);
        this.stream = name.stream();
        this.streamHash = KeyHash.hashStream(stream);
        this.type = type;
        this.player = player;
        this.feed = new Feed(log, stream);
        this.loader = new Loader(around, line, type, player);
        this.checkpointer = new Checkpointer(around, line, type, player);
        this.history = new History(log, stream, type, loader, around.snapshots(), new Gate(log, stream));
        this.gate = new Gate(log, stream);
        this.staleReads = new StaleReads(around.log(), stream);
        this.head = shareable(new Version(type));
    }

    /** For messages. */
    public String name() {
        return line.name().toString();
    }

    public Lifeline line() {
        return line;
    }

    public String stream() {
        return stream;
    }

    public ObjectClass type() {
        return type;
    }

    public Player player() {
        return player;
    }

    /** Runs the reader on a version with this client's writes, and all others acknowledged over {@code staleNanos} ago. */
    public <R> R read(long staleNanos, Function<Version, R> reader) {
        ticket.touch();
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

    /** Does work that reads this view, again if bytes that the view had left in the log turn out to be trimmed. */
    public <R> R reloadingIfLost(Supplier<R> work) {
        while (true) {
            int seen = resets.get();
            try {
                return work.get();
            } catch (LostBytes e) {
                e.requireTrimmed();
                var unused = gate.enter();
                try {
                    if (resets.compareAndSet(seen, seen + 1)) {
                        unload();
                    }
                } finally {
                    gate.leave();
                }
            }
        }
    }

    /** Changes when versions that were had from this view should no longer be used. */
    public int resets() {
        return resets.get();
    }

    /** Catches up if the view is new or stuck, so that a long or failing playback comes before a write, not after it. */
    public void load() {
        if (!loaded) {
            catchUp();
        }
    }

    /** Catches up, and checkpoints on this thread if the object's streams hold far more than its state. Returns whether it exists. */
    public boolean checkpointIfWasteful() {
        Optional<Runnable> work =
                read(0, version -> Optional.ofNullable(version.state()).map(state -> checkpointer.whenIdle(version)));
        work.ifPresent(Runnable::run);
        return work.isPresent();
    }

    /** Plays at least every entry up to a committed address, and returns the head. */
    public Version playThrough(long address) {
        return playThrough(address, address);
    }

    /** The same, where the stream is known to have no entry between {@code tail} and the address. */
    Version playThrough(long address, long tail) {
        ticket.touch();
        Version version = head;
        long through = version.through();
        if (through >= Math.min(address, tail) || log.isCurrent(streamHash, through)) {
            return version;
        }
        if (through != 0 && feed.fetchedThrough() < address) {
            try {
                feed.fetchLatest();
            } catch (TrimmedException e) {
                // Playback meets it again, and loads a base.
            }
        }
        return advanceTo(address);
    }

    Version rebuild(long address) {
        return history.at(address);
    }

    /** A committed address that a read can stand at without going back, or 0. */
    public long playedThrough() {
        return head.through();
    }

    /** Takes a stretch that has all this object's entries after an address. */
    public void offer(long after, Stretch stretch) {
        List<StreamEntry> entries = new ArrayList<>();
        for (Entry entry : stretch.entries()) {
            for (Part part : entry.parts()) {
                if (part.stream().equals(stream)) {
                    entries.add(new StreamEntry(entry.address(), entry.origin(), entry.commitMillis(), part.payload()));
                }
            }
        }
        feed.offer(after, new StreamPage(entries, stretch.through(), false));
    }

    /** Takes the entries that a read is about to need, if the node has them at hand. */
    public void offer(Standpoint at) {
        long after = feed.fetchedThrough();
        StreamPage page = after == 0 || after >= Math.min(at.address(), at.tail())
                ? null
                : at.recent().apply(after);
        if (page != null) {
            feed.offer(after, page);
        }
    }

    /**
     * The version there, or null unless it can be had without a wait, a fetch or much playback. The caller forbids paged reads.
     * A mutator that tries one spoils only a fork, and is played again by the next reader who may wait.
     */
    public @Nullable Version atOnce(Standpoint at) {
        if (!type.forks() || type.accessorsMayWrite()) {
            return null;
        }
        ticket.touch();
        long needed = Math.max(1, Math.min(at.address(), at.tail()));
        if (head.through() < needed && gate.enterIfFree()) {
            try {
                playFetched(at.address());
            } finally {
                feed.onPlayed(head.through());
                gate.leave();
                charge();
            }
        }
        Version version = head;
        if (version.through() < needed) {
            return null;
        }
        return version.address() <= at.address() ? version : history.fromMemory(at.address());
    }

    private void playFetched(long target) {
        while (head.through() != 0 && head.through() < target && !checkpointer.hasLostBytes()) {
            StreamPage page = feed.fetchedAfter(head.through());
            if (page == null || page.entries().size() > MAX_QUICK_ENTRIES) {
                return;
            }
            play(page, target);
        }
    }

    /** Takes this client's own entry, so that a client which is an object's only writer has nothing to fetch. */
    public void onWritten(Outcome.Committed committed, byte[] payload) {
        if (payload.length <= MAX_OWN_ENTRY_BYTES) {
            // Playback uses neither the origin nor the commit time.
            StreamEntry entry = new StreamEntry(committed.address(), new Origin(0, 0, 0), 0, payload);
            feed.offerOwn(committed.previous(), new StreamPage(List.of(entry), committed.address(), false));
        }
    }

    /** Lets go of the versions that no snapshot needs any more. Returns whether a checkpoint waits for a later call. */
    boolean tidy() {
        if (history.prune(head)) {
            charge();
        }
        return checkpointer.reconsider();
    }

    void charge() {
        around.budget().charge(ticket, OWN_HEAP_BYTES + checkpointer.heapBytes(head.ledger()) + history.heapBytes());
    }

    boolean unloadUnlessBusy() {
        if (!gate.enterIfFree()) {
            return false;
        }
        try {
            unload();
            return true;
        } finally {
            gate.leave();
        }
    }

    private void unload() {
        loaded = false;
        head = shareable(new Version(type));
        feed.onPlayed(0);
        history.clear();
        checkpointer.forgetPoints();
        staleReads.forget();
    }

    private Version catchUp() {
        boolean anew = head.through() == 0;
        for (long deadline = log.deadline(); ; anew = true) {
            try {
                return advanceTo(anew ? present() : feed.fetchLatest());
            } catch (TrimmedException e) {
                // The present is never too old, so a trim has overtaken the mark that was asked for.
                if (log.nanos() - deadline >= 0) {
                    throw e;
                }
            }
        }
    }

    /** An address that covers every write acknowledged so far. A read's mark vouches only for the stream that was read. */
    private long present() {
        Call<StreamBounds> bounds = log.bounds(stream, log.deadline());
        return Math.max(line.refresh().through(), bounds.await().tail());
    }

    private Version advanceTo(long target) {
        Version version = head;
        if (version.through() >= target) {
            return version;
        }
        long deadline = gate.enter();
        boolean succeeded = false;
        try {
            if (head.through() < target && checkpointer.takeLostBytes()) {
                unload();
            }
            for (int pages = 0; head.through() < target; pages++) {
                boolean wantsBase = head.through() == 0 || pages == PAGES_BEFORE_SKIPPING;
                if (!wantsBase || !skipAhead(target)) {
                    playPage(target, deadline);
                }
                deadline = gate.progress();
            }
            succeeded = true;
            return head;
        } finally {
            loaded = succeeded;
            feed.onPlayed(head.through());
            gate.leave();
            charge();
        }
    }

    private void playPage(long target, long deadline) {
        try {
            play(feed.pageAfter(head.through(), target, deadline), target);
        } catch (TrimmedException | UnplayableException e) {
            if (!skipAhead(target)) {
                throw e;
            }
        } catch (LostBytes e) {
            e.requireTrimmed();
            unload();
        }
    }

    /** Replaces the head with a base, if there is one between it and the target. */
    private boolean skipAhead(long target) {
        Loader.Loaded base = loader.baseBeyond(head.through() == 0 ? -1 : head.through(), target, true);
        if (base != null) {
            checkpointer.onLoaded(base);
            head = shareable(base.version());
        }
        return base != null;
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
                head = shareable(new Version(type));
            }
            version.unlock(stamp);
        }
    }

    private void playAll(Version version, List<StreamEntry> entries) {
        for (StreamEntry entry : entries) {
            long weight = version.ledger().weight();
            loader.play(version, entry, true);
            checkpointer.onPlayed(version, weight);
        }
    }

    private Version shareable(Version version) {
        return type.forks() ? version.freeze() : version;
    }
}
