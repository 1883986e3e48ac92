package dev.plait.block.internal.store;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * A volume with its snapshots and clones, which share blocks. Once it is constructed, one loop owns all of it.
 *
 * <p>No block is overwritten in place. A write goes to the end of an extent, then into the {@link Tree}, and is
 * acknowledged; a flush commits the tree's records to the {@link Journal}. A crash therefore leaves the family exactly as it
 * was at some commit. Decibel writes in place instead, and relies on sectors that have room for a checksum, which files
 * and most devices lack.
 *
 * <p>Requests that overlap take effect in the order of their arrival.
 */
@Slf4j
public final class Family {
    /** A parcel is full with this many blocks. */
    public static final int PARCEL_BLOCKS = 256;

    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final long id;
    private final Loop loop;
    private final Medium medium;
    private final Extents extents;
    private final Tree tree;
    private final Fetcher fetcher;
    private final Appender appender;
    private final Appender mover;
    private final Journal journal;
    private final Compactor compactor;
    private final DataPath path;

    private final List<Request> changing = new ArrayList<>();
    private final List<Request> blocked = new ArrayList<>();
    private int unfinished;
    private boolean unblocking;
    private boolean unblockAgain;
    private boolean stepDue;
    private long lastChange;

    /** While it is there, requests wait. It runs once the changes under way have ended. */
    private @Nullable Runnable holder;

    /** What every request gets from now on, unless it is OK. */
    private volatile Status verdict = Status.OK;

    /** Replays the journal, on the caller's thread. */
    public Family(long id, Loop loop, Medium medium) {
        this.id = id;
        this.loop = loop;
        this.medium = medium;
        extents = new Extents(medium.extentBlocks());
        tree = new Tree(extents);
        try {
            tree.replay(medium);
        } catch (RuntimeException e) {
            tree.close();
            throw e;
        }
        fetcher = new Fetcher(medium, extents);
        appender = new Appender(loop, medium, extents, false, this::mayGetSpace);
        mover = new Appender(loop, medium, extents, true, () -> false);
        journal = new Journal(loop, medium, tree, extents, this::onCommit);
        compactor = new Compactor(medium, tree, extents, fetcher, mover, this::upkeep);
        path = new DataPath(id, loop, tree, fetcher, appender);
    }

    /** Starts its upkeep. One that is arriving keeps its layers as they are until it may {@link #stay}. */
    public void start(boolean arriving) {
        tree.arriving = arriving;
        lastChange = loop.nanoTime();
        tick();
    }

    /** Any thread may ask. */
    public boolean isServing() {
        return verdict == Status.OK && medium.isOwned();
    }

    /** How many of the catalogue's changes it has applied. */
    public long version() {
        return tree.shape().version();
    }

    public long liveBlocks() {
        return extents.liveBlocks;
    }

    public void submit(Request request) {
        if (!isServing()) {
            request.done.accept(verdict.and(Status.CLOSED));
        } else if (mustWait(request, blocked.size())) {
            blocked.add(request);
        } else {
            run(request);
        }
    }

    public void flush(Consumer<Status> done) {
        if (verdict == Status.OK) {
            journal.flush(done);
        } else {
            done.accept(verdict);
        }
    }

    /** It is durable after the next flush. */
    public void apply(Change change) {
        if (verdict == Status.OK) {
            tree.apply(change);
            upkeep();
        }
    }

    private boolean mustWait(Request request, int blockedBefore) {
        if (holder != null || (request.kind.changes && journal.isFarBehind() && !journal.isStuck())) {
            return true;
        }
        for (int i = 0; i < changing.size(); i++) {
            if (changing.get(i).conflictsWith(request)) {
                return true;
            }
        }
        for (int i = 0; i < blockedBefore; i++) {
            if (blocked.get(i).conflictsWith(request)) {
                return true;
            }
        }
        return false;
    }

    private void run(Request request) {
        if (request.kind == Request.Kind.FLUSH) {
            flush(request.done);
            return;
        }
        if (request.kind.changes && journal.isFarBehind()) {
            request.done.accept(Status.NO_SPACE);
            return;
        }
        unfinished++;
        if (request.kind.changes) {
            changing.add(request);
        }
        path.run(request, status -> {
            unfinished--;
            if (request.kind.changes) {
                changing.remove(request);
                lastChange = loop.nanoTime();
                stepSoon();
            }
            request.done.accept(status);
            unblock();
        });
    }

    /** Requests may end, and others arrive, within this. */
    private void unblock() {
        unblockAgain = true;
        if (unblocking) {
            return;
        }
        unblocking = true;
        while (unblockAgain) {
            unblockAgain = false;
            for (int i = 0; i < blocked.size(); i++) {
                if (verdict != Status.OK) {
                    blocked.remove(i--).done.accept(verdict);
                } else if (!mustWait(blocked.get(i), i)) {
                    run(blocked.remove(i--));
                }
            }
        }
        unblocking = false;
        if (holder != null && changing.isEmpty()) {
            Runnable held = holder;
            holder = () -> {};
            held.run();
        }
    }

    private void onCommit(Status status) {
        if (status != Status.OK && status != Status.NO_SPACE && verdict == Status.OK) {
            log.error("Family {} of volumes could not commit, and is no longer served here. {}", id, status.message);
            verdict = status;
        }
        if (status == Status.OK) {
            compactor.resume();
        }
        unblock();
        stepSoon();
    }

    private void tick() {
        if (verdict == Status.OK) {
            compactor.resume();
            upkeep();
            loop.later(TICK_NANOS, this::tick);
        }
    }

    private void upkeep() {
        if (!isServing()) {
            return;
        }
        boolean quiet = loop.nanoTime() - lastChange > QUIET_NANOS;
        if (quiet || medium.isShort()) {
            appender.sealIfDead();
            mover.sealIfDead();
        }
        if (!journal.isBehind()) {
            if (tree.isUntidy() || journal.isCheckpointing()) {
                stepSoon();
            }
            if (!tree.isUntidy()) {
                compactor.start(quiet);
            }
        }
        journal.commitIfDue();
        medium.setReclaiming(
                !journal.isStuck() && (tree.isUntidy() || compactor.canFreeSpace() || journal.isFreeing()));
    }

    /** Work on the tree alone is done a region a turn, between requests. */
    private void stepSoon() {
        if (stepDue) {
            return;
        }
        stepDue = true;
        Runnable step = () -> {
            stepDue = false;
            if (verdict == Status.OK && !journal.isBehind()) {
                if (tree.isUntidy()) {
                    tree.tidySome();
                }
                journal.checkpointSome();
            }
            upkeep();
        };
        if (tree.isUntidy() || journal.isCheckpointing()) {
            loop.later(0, step);
        } else {
            loop.execute(step);
        }
    }

    private boolean mayGetSpace() {
        upkeep();
        return isServing() && medium.isAnyReclaiming();
    }

    /** Begins a migration. No change may be applied until it has ended. */
    public void depart() {
        tree.departure = new Departure(tree);
    }

    public long unsentBlocks() {
        return requireNonNull(tree.departure).unsentBlocks;
    }

    public void pack(BiConsumer<Status, ByteBuf> done) {
        if (verdict != Status.OK) {
            done.accept(verdict, Unpooled.EMPTY_BUFFER);
            return;
        }
        unfinished++;
        requireNonNull(tree.departure).pack(fetcher, (status, parcel) -> {
            unfinished--;
            done.accept(status, parcel);
        });
    }

    /**
     * Makes requests wait, and calls back when no change is under way. Reads and flushes wait too, since the next owner may
     * take writes before this one hears that the family has moved.
     */
    public void hold(Runnable held) {
        holder = held;
        unblock();
    }

    /** Ends a migration, at either end, with the family served here. */
    public void stay() {
        tree.departure = null;
        tree.arriving = false;
        holder = null;
        unblock();
    }

    public void unpack(ByteBuf parcel, Consumer<Status> done) {
        if (verdict != Status.OK) {
            done.accept(verdict);
            return;
        }
        unfinished++;
        Departure.unpack(parcel, tree, appender, status -> {
            unfinished--;
            stepSoon();
            done.accept(status);
        });
    }

    /**
     * Refuses all further requests, and commits nothing more. Call it once.
     *
     * @param closed gets the extents that it had, once nothing is under way
     */
    public void close(Status answer, Consumer<List<Integer>> closed) {
        verdict = answer;
        medium.setReclaiming(false);
        unblock();
        if (unfinished > 0 || !journal.isIdle() || !compactor.isIdle()) {
            loop.later(1_000_000, () -> close(answer, closed));
            return;
        }
        tree.close();
        closed.accept(Stream.concat(extents.numbers().stream(), extents.emptied.stream())
                .toList());
    }
}
