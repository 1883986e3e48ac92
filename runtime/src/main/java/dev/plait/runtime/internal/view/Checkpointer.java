package dev.plait.runtime.internal.view;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.internal.bytes.LostBytes;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.codec.StateCodec.Image;
import dev.plait.runtime.internal.life.Event;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.Manifest;
import dev.plait.runtime.internal.object.Ledger;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.txn.Relief;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Checkpoints one view, and compares it with others' checkpoints.
 *
 * <p>A <em>point</em> is an entry at which the object's weight passes a multiple of a power of two near the state's size.
 * Every reader meets the same points without being told, so one writes the checkpoint and the rest check their digests
 * against it. That costs about a byte of checkpoint for each byte of log, and adds nothing to the object's own stream. For a busy
 * object it would be half of what the disk can write, so a server puts most points off, and drops them if another follows soon.
 *
 * <p>Parts and manifest are conditional on the life stream not having moved since before the first part was written. So a
 * checkpoint counts only when it is complete, never spans a deletion, and no trim can have touched its parts.
 */
@Slf4j
@RequiredArgsConstructor
final class Checkpointer {
    private static final int EVENTS_SEARCHED = 16;
    private static final long MAX_JITTER_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** An idle object's checkpoint must save at least this part of the least spacing. */
    private static final int LEAST_SAVING_DIVISOR = 64;

    private static final int SMALL_PART_DIVISOR = 32;

    /** A busy object's points are this much further apart. Readers that are as busy still share them. */
    private static final int BUSY_SPACING_FACTOR = 4;

    private final Surroundings around;
    private final Lifeline line;
    private final ObjectClass type;
    private final Player player;
    private final AtomicReference<@Nullable Capture> pending = new AtomicReference<>();
    private volatile Size size = new Size(0, 0);

    /** The last digest that had no checkpoint to be compared with yet. */
    private volatile @Nullable Digest unchecked;

    private volatile boolean diverged;

    private volatile boolean lostBytes;

    /** The last point. A fork that was discarded after one is played again, and must not be encoded again. */
    private volatile long pointAt;

    // Guarded by this.
    private @Nullable Long lastPointNanos;
    private @Nullable Capture putOff;

    /** Why a checkpoint is considered. */
    enum Occasion {
        POINT,
        /** It is written only if that frees most of the object's space. */
        IDLE,
        /** It lets go of the history to which the object went back. */
        REVERSION
    }

    private record Capture(Occasion occasion, long at, Instant time, Ledger ledger, Supplier<Image> image) {}

    /** The encoded size of the state, when the ledger's stored bytes were these. */
    private record Size(long stateBytes, long storedBytes) {}

    private record Digest(long at, long value) {}

    /** The ledger's estimate, less what the last encoding showed to be overwritten. */
    long heapBytes(Ledger ledger) {
        Size known = size;
        long live = known.stateBytes + Math.max(0, ledger.storedBytes() - known.storedBytes);
        return ledger.storedBytes() <= live
                ? ledger.heapBytes()
                : (long) ((double) ledger.heapBytes() * live / ledger.storedBytes());
    }

    /** Called before the version is shared. */
    void onLoaded(Loader.Loaded loaded) {
        long stored = loaded.version().ledger().storedBytes();
        size = new Size(stored, stored);
        forgetPoints();
        if (loaded.base() != null
                && loaded.base().kind() == Event.Kind.REVERSION
                && loaded.version().state() != null) {
            submit(capture(loaded.version(), Occasion.REVERSION));
        }
    }

    /** Called by the thread that has just played an entry, and still has the version to itself. */
    void onPlayed(Version version, long weightBefore) {
        long weight = version.ledger().weight();
        if (weight < weightBefore) {
            size = new Size(0, 0);
            forgetPoints();
        } else if (passesPoint(weightBefore, weight, 1)
                && version.address() > pointAt
                && version.state() != null
                && (type.forks() || pending.get() == null)) {
            pointAt = version.address();
            // Without a fork, the capture has already cost the encoding.
            onPoint(
                    capture(version, Occasion.POINT),
                    type.forks() && !passesPoint(weightBefore, weight, BUSY_SPACING_FACTOR));
        }
    }

    private boolean passesPoint(long weightBefore, long weight, int factor) {
        long bytes = size.stateBytes;
        long spacing = Math.max(around.settings().checkpointBytes(), factor * Long.highestOneBit(bytes + bytes / 2));
        return weight / spacing != weightBefore / spacing;
    }

    private synchronized void onPoint(Capture capture, boolean mayWait) {
        if (mayWait && isBusy()) {
            putOff = capture;
        } else {
            putOff = null;
            lastPointNanos = around.log().nanos();
            submit(capture);
        }
    }

    /** It needs memory to spare: only an encoding shows what has been overwritten, so until then the view's estimate grows. */
    private synchronized boolean isBusy() {
        return lastPointNanos != null
                && around.log().nanos() - lastPointNanos
                        < around.settings().busyTime().toNanos()
                && around.budget().isRoomy();
    }

    /** Takes up a point that has been put off for long enough. Returns whether one still waits. */
    synchronized boolean reconsider() {
        if (putOff != null) {
            onPoint(putOff, true);
        }
        return putOff != null;
    }

    /** Called when the view's state is replaced or dropped. */
    synchronized void forgetPoints() {
        pointAt = 0;
        putOff = null;
        lastPointNanos = null;
    }

    private void submit(Capture capture) {
        if (pending.getAndSet(capture) == null) {
            around.settings().background().execute(this::runPending);
        }
    }

    /** Takes one capture, and goes to the back of the line with the next, so that a busy object holds up no other. */
    private void runPending() {
        Capture capture = requireNonNull(pending.get());
        try {
            run(capture);
        } catch (LostBytes e) {
            lostBytes = true;
        } finally {
            if (!pending.compareAndSet(capture, null)) {
                around.settings().background().execute(this::runPending);
            }
        }
    }

    /** Whether a checkpoint could not read bytes that the view had left in the log. No later one could either. */
    boolean hasLostBytes() {
        return lostBytes;
    }

    /** The same, for a caller who will load the view anew. */
    boolean takeLostBytes() {
        boolean lost = lostBytes;
        if (lost) {
            lostBytes = false;
        }
        return lost;
    }

    /** Takes the state now, under the caller's lock, and returns the rest of the work, which may throw {@link LostBytes}. */
    Runnable whenIdle(Version version) {
        Capture capture = capture(version, Occasion.IDLE);
        return () -> run(capture);
    }

    private Capture capture(Version version, Occasion occasion) {
        Object state = requireNonNull(version.state());
        Supplier<Image> image;
        try {
            if (type.forks()) {
                Object fork = type.copy(state);
                image = () -> type.stateCodec().image(fork);
            } else {
                Image now = type.stateCodec().image(state);
                image = () -> now;
            }
        } catch (PlaitException | LostBytes | OutOfMemoryError e) {
            image = () -> {
                throw e;
            };
        }
        return new Capture(occasion, version.address(), version.time(), version.ledger(), image);
    }

    private void run(Capture capture) {
        try {
            Image image = capture.image.get();
            size = new Size(image.bytes().length, capture.ledger.storedBytes());
            boolean faithful = player.unknownField() == null;
            Digest earlier = unchecked;
            if (earlier != null) {
                compare(earlier);
            }
            if (faithful
                    && !diverged
                    && capture.ledger.vouchesFor(type.code(), capture.time)
                    && isOfTheWriters(capture.ledger)
                    && around.settings().writesCheckpoints().test(line.name().stream())
                    && write(capture, image)) {
                unchecked = null;
            } else if (faithful && capture.ledger.foreignTime() == null) {
                Digest digest = new Digest(capture.at, image.digest());
                unchecked = compare(digest) ? null : digest;
            }
        } catch (CodecException | TooLargeException | OutOfMemoryError e) {
            // Without a new measure it would try again, at the same cost, at every point.
            size = new Size(capture.ledger.storedBytes(), capture.ledger.storedBytes());
            cannotCheckpoint(e.toString());
        } catch (PlaitException e) {
            log.debug("A checkpoint of '{}' is left to the next point", line.name(), e);
        }
    }

    /** A client whose version only reads would give the state fields that the writers, and their server, do not know. */
    private boolean isOfTheWriters(Ledger ledger) {
        return around.settings().slices() != null
                || ledger.codes().isEmpty()
                || ledger.codes().contains(type.code());
    }

    /** Returns whether there was a checkpoint at that address. */
    private boolean compare(Digest own) {
        for (Event event : line.eventsAfter(own.at, EVENTS_SEARCHED)) {
            Manifest theirs = event.manifest();
            if (theirs != null && theirs.at() == own.at) {
                if (theirs.code() == type.code() && theirs.digest() != own.value) {
                    diverged = true;
                    around.counters()
                            .raise(type.rawClass().getName() + " is not deterministic: this view of '" + line.name()
                                    + "' differs from the checkpoint at address " + own.at
                                    + ", though both ran the same calls. Make its"
                                    + " mutators depend only on the state, their arguments and CallContext.");
                }
                return true;
            }
        }
        return false;
    }

    private boolean write(Capture capture, Image image) {
        LogAccess access = around.log();
        int partBytes = 4 * around.settings().checkpointBytes();
        byte[] bytes = image.bytes();
        if (bytes.length > partBytes) {
            // All readers are here at once, and the losers' parts would be wasted.
            access.pause(access.random().nextLong(MAX_JITTER_NANOS));
        }
        Lifeline.Known known = line.refresh();
        if (known.life() == null
                || !isWanted(capture, bytes.length, requireNonNull(known.event()))
                || !restores(image)) {
            return false;
        }
        List<Long> parts = new ArrayList<>();
        int from = 0;
        for (; bytes.length - from > bytesBesideManifest(partBytes); from += partBytes) {
            Write part = partOf(bytes, from, Math.min(bytes.length, from + partBytes));
            if (!(appendUnlessMoved(known, List.of(part)) instanceof Outcome.Committed stored)) {
                return false;
            }
            parts.add(stored.address());
        }
        List<Write> writes = new ArrayList<>();
        if (from < bytes.length || parts.isEmpty()) {
            parts.add(0L);
            writes.add(partOf(bytes, from, bytes.length));
        }
        Manifest manifest = new Manifest(
                capture.at,
                capture.time,
                capture.ledger.weight(),
                capture.ledger.codes(),
                type.code(),
                image.digest(),
                bytes.length,
                partBytes,
                parts);
        writes.add(0, Event.of(Event.Kind.CHECKPOINT, known.life(), 0, manifest).toWrite(line.name()));
        boolean written = appendUnlessMoved(known, writes) instanceof Outcome.Committed;
        if (written) {
            around.counters().checkpoints.increment();
        }
        return written;
    }

    /** Parts need this too: nothing would ever trim one that came after the object was gone. */
    private Outcome appendUnlessMoved(Lifeline.Known known, List<Write> writes) {
        String life = line.name().lifeStream();
        Proposal proposal = new Proposal(writes, known.through(), List.of(KeyHash.whole(life)), 0);
        return Relief.SOME.append(around.log(), proposal, Map.of(life, known.through()));
    }

    /**
     * Each look at the life stream reads the manifest's whole entry, so a node keeps that small. Clients race one another, and
     * a last part in that entry is not stored for the losers.
     */
    private int bytesBesideManifest(int partBytes) {
        return around.settings().slices() == null ? partBytes : partBytes / SMALL_PART_DIVISOR;
    }

    private boolean isWanted(Capture capture, int stateBytes, Event last) {
        Manifest previous = last.manifest();
        if (last.position() > capture.at || (previous != null && previous.at() == capture.at)) {
            return false;
        }
        long since = capture.ledger.weight() - (previous == null ? 0 : previous.weight());
        return switch (capture.occasion) {
            // Readers whose states differ in size have different points.
            // A history that is hardly longer than the state, as after a load, is as good as a checkpoint.
            case POINT -> since >= stateBytes / 4 && storedSinceBase(capture) >= stateBytes + stateBytes / 3L;
            case REVERSION -> true;
            case IDLE ->
                last.kind() == Event.Kind.REVERSION
                        || storedSinceBase(capture)
                                >= 2L * stateBytes + around.settings().checkpointBytes() / LEAST_SAVING_DIVISOR;
        };
    }

    private long storedSinceBase(Capture capture) {
        Event base = line.baseAt(line.known().through(), false);
        Manifest manifest = base == null ? null : base.manifest();
        return capture.ledger.weight() + (manifest == null ? 0 : manifest.bytes() - manifest.weight());
    }

    private boolean restores(Image image) {
        boolean same = type.stateCodec().digest(type.stateCodec().decode(image.bytes(), field -> {})) == image.digest();
        if (!same) {
            cannotCheckpoint(
                    "its state does not come back the same once stored. Check its codecs, constructors and hashCode methods.");
        }
        return same;
    }

    private Write partOf(byte[] bytes, int from, int to) {
        return Write.whole(Part.data(line.name().checkpointStream(), Arrays.copyOfRange(bytes, from, to)));
    }

    private void cannotCheckpoint(String why) {
        around.counters()
                .raise("'" + line.name() + "', a " + type.rawClass().getName()
                        + ", cannot be checkpointed, so it keeps all its history: " + why);
    }
}
