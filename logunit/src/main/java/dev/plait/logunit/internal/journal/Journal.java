package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.Chores;
import dev.plait.logunit.internal.store.DurableCell;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.protocol.internal.seam.Loop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Executor;
import lombok.Getter;
import lombok.Setter;
import lombok.experimental.Accessors;

/**
 * The writing end of the journal. It belongs to the loop, where it gives each frame its place; {@link JournalWriter}
 * then carries out its decisions in order.
 *
 * <p>A segment enters the manifest before its first frame is written and leaves it before its file is used again, and
 * the manifest is written only after all earlier frames are synced. So only the last segment can have a torn tail.
 */
@Accessors(fluent = true)
public final class Journal {
    private static final long IDLE_NANOS = 10_000_000;

    /** Without sync, going idle costs a sync that the next append may have to wait for. */
    private static final long UNSYNCED_IDLE_NANOS = 200_000_000;

    /** What the journal is built from. */
    public record Setup(
            Disk disk,
            DurableCell manifestCell,
            long salt,
            SegmentSizes sizes,
            boolean sync,
            Loop loop,
            Executor writer,
            Chores chores) {}

    /** What the journal needs of its owner. */
    public interface Owner {
        /** The journal has moved on to this segment. */
        void onSegment(Segment segment);

        /** The room has grown, or the reason why it cannot has changed. */
        void onRoomChanged();

        /** Roughly how many bytes it would take to trim every stream. */
        long streamBytes();
    }

    private final Setup setup;
    private final Owner owner;
    private final List<Segment> segments;
    private final SpareSegments spares;
    private final JournalWriter writer;

    @Getter
    private final Room room;

    @Getter
    private Segment active;

    /** It rides on whatever is written next. */
    @Getter
    @Setter
    private long mark;

    @Getter
    private long lastCommitMillis;

    /** They are durable with the next checkpoint. */
    @Getter
    @Setter
    private Holdings holdings;

    private long lastGeneration;
    private long frames;
    private boolean awaitingIdle;

    /** Continues a recovered journal. It blocks. */
    public Journal(Setup setup, Manifest recovered, Owner owner) throws IOException {
        this.setup = setup;
        this.owner = owner;
        segments = new ArrayList<>(recovered.segments());
        active = recovered.active();
        mark = recovered.mark();
        lastGeneration = recovered.lastGeneration();

        holdings = recovered.holdings();
        lastCommitMillis = recovered.lastCommitMillis();
        // What recovery kept will now be served, so from here on a flaw in it is damage and not a torn tail.
        setup.manifestCell.write(recovered.encode());
        spares = new SpareSegments(
                setup.disk, setup.chores, setup.sizes, recovered, () -> setup.sizes.ballast(owner.streamBytes()));
        writer = new JournalWriter(setup, active);
        room = new Room(setup, owner, spares, segments);
    }

    /** The most that an entry takes: its record, a frame to itself, and the frame that proves it synced. */
    public static long costOf(long entryBytes) {
        return entryBytes + Frames.RECORD_HEADER_BYTES + 2 * Frames.HEADER_BYTES;
    }

    public void noteCommitMillis(long millis) {
        lastCommitMillis = Math.max(lastCommitMillis, millis);
    }

    /** Queues the frame and returns its offset in what is then the active segment. */
    public int append(FrameBuilder frame, Runnable onSynced) {
        if (frame.size() > active.capacity - active.end && frame.size() <= spares.largest()) {
            roll();
        }
        int offset = active.end;
        active.end = Math.addExact(offset, frame.size());
        // If carried bounds took room that was promised to this frame, the file grows to hold it.
        active.capacity = Math.max(active.capacity, active.end);
        writer.frame(frame, mark, onSynced);
        frames++;
        if (!awaitingIdle) {
            awaitingIdle = true;
            awaitIdle();
        }
        room.provide();
        return offset;
    }

    private void awaitIdle() {
        long framesBefore = frames;
        setup.loop.schedule(setup.sync ? IDLE_NANOS : UNSYNCED_IDLE_NANOS, () -> {
            if (setup.chores.stopped()) {
                return;
            }
            if (frames != framesBefore) {
                awaitIdle();
            } else if (!writeProof()) {
                checkpoint(() -> {});
            }
        });
    }

    private boolean writeProof() {
        awaitingIdle = false;
        if (active.capacity - active.end < Frames.HEADER_BYTES) {
            return false;
        }
        active.end += Frames.HEADER_BYTES;
        writer.proof(mark);
        return true;
    }

    /** Finishes the active segment and moves on to the largest spare, which must exist. */
    public void roll() {
        SpareSegments.Spare spare = spares.takeLargest();
        active = new Segment(setup.salt, ++lastGeneration, spare.file());
        active.capacity = spare.capacity();
        segments.add(active);
        writer.manifest(manifest(), active, () -> {});
        owner.onSegment(active);
        spares.provideWorkspace(room.journalBytes());
    }

    public void afterEarlier(Runnable onSynced) {
        writer.afterEarlier(onSynced);
    }

    /** Makes every frame, the mark, the holdings and the drops durable, whether or not appends are synced. */
    public void checkpoint(Runnable onSynced) {
        writer.manifest(manifest(), null, onSynced);
    }

    private byte[] manifest() {
        return new Manifest(mark, lastCommitMillis, holdings, lastGeneration, spares.workspaceFile(), segments)
                .encode();
    }

    /** Voids what these segments now hold beyond the end of an epoch. No later mark is durable before this is. */
    public void drop(Collection<Segment> holders, long epoch, long end) {
        for (Segment segment : holders) {
            segment.drops.add(new Segment.Drop(epoch, end, segment.end));
        }
        checkpoint(() -> {});
    }

    /** The sizes of the spare files that a copy may use without taking room that has been promised, smallest first. */
    public List<Integer> lendableBytes() {
        return spares.lendable(active.capacity - active.end).stream()
                .map(SpareSegments.Spare::capacity)
                .sorted()
                .toList();
    }

    /**
     * Begins a segment for copies. It must not be written before a checkpoint has made its generation durable, or frames
     * that a crash leaves in its file could pass for those of a later segment.
     *
     * @param borrowedBytes one of {@link #lendableBytes}, or 0 for a new file
     */
    public Segment beginCopy(int borrowedBytes) {
        long file = borrowedBytes == 0 ? spares.newFile() : spares.lend(borrowedBytes, active.capacity - active.end);
        Segment copy = new Segment(setup.salt, ++lastGeneration, file);
        copy.capacity = borrowedBytes;
        return copy;
    }

    /** Adds a copy that is written and synced. It is durable with the retirement of what it replaces, which comes next. */
    public void addCopy(Segment copy) {
        segments.add(segments.size() - 1, copy);
    }

    /** Takes finished segments out of the journal. Once that is durable, their files may be recycled. */
    public void retire(Collection<Segment> finished, Runnable onSynced) {
        segments.removeAll(finished);
        checkpoint(onSynced);
    }

    /** Turns the files of segments that are not in the journal, and that nobody reads any more, into room. */
    public void recycle(Collection<Segment> unused) {
        for (Segment segment : unused) {
            spares.recycle(new SpareSegments.Spare(segment.file, segment.capacity), room.journalBytes());
        }
        room.onRecycled();
    }

    public long diskBytes() {
        return room.journalBytes() + spares.diskBytes() + spares.workspaceBytes();
    }

    /** Records that everything is synced, unless the store has failed, and calls back on the writer's executor. */
    public void close(Runnable onClosed) {
        if (setup.chores.failure() == null) {
            if (awaitingIdle) {
                writeProof();
            }
            checkpoint(() -> {});
        }
        writer.close(onClosed);
    }
}
