package dev.plait.server.internal.recover;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.logunit.internal.disk.ForeignFiles;
import dev.plait.logunit.internal.index.NamePage;
import dev.plait.logunit.internal.journal.FrameBuilder;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.logunit.internal.store.Holdings;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import dev.plait.runtime.internal.life.TrimHolds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/**
 * The directory that a recovery, a restore or a mirror writes: that of a node which stands alone, with an identity of its own
 * and in an epoch after those of all its entries. A note that it is unfinished comes first and its layout last, so no node
 * starts on half of one. It is for one thread, and its failures are {@link StoreException}s.
 */
public final class NewStore implements AutoCloseable {
    /** Either of these, in a directory without a layout, says that it is unfinished. */
    public static final String MIRROR_NOTE = "plait.mirror";

    private static final String RESTORE_NOTE = "plait.unfinished";
    /** So much may be on its way to the disk while the caller prepares more. */
    private static final long UNSYNCED_BYTES = 8 << 20;

    private record Unsynced(CompletableFuture<Boolean> done, long bytes) {}

    private final Disk disk;
    private final StoreRunner runner;
    private final BlockingStore store;
    private final Queue<Unsynced> unsynced = new ArrayDeque<>();
    private long unsyncedBytes;
    private long epoch;
    private long end;

    private NewStore(Disk disk, StoreRunner runner, Duration patience) {
        this.disk = disk;
        this.runner = runner;
        this.store = new BlockingStore(runner, patience);
    }

    /** Throws if a directory without a layout is one of these, which a node would otherwise take for an empty store. */
    public static void refuseUnfinished(Disk disk) {
        List<String> names;
        try {
            names = disk.list();
        } catch (IOException e) {
            throw StoreException.of("open", disk.location(), e);
        }
        if (names.contains(MIRROR_NOTE)) {
            throw new StoreException(
                    disk.location() + " is a mirror. To read it, run plait mirror with --listen. To make"
                            + " it a store of its own, run plait mirror promote.");
        } else if (names.contains(RESTORE_NOTE)) {
            throw new StoreException(disk.location()
                    + " is a restore or recovery that did not finish. Delete it, and run that command again.");
        }
    }

    /** Whether the directory has a store, finished or not. */
    public static boolean existsIn(Path directory) {
        return Files.exists(directory.resolve("plait.id")) || Files.exists(directory.resolve("plait.id.copy"));
    }

    /** Throws unless a new store could be made there, and changes nothing. */
    public static void requireUnused(Path directory) {
        if (existsIn(directory) || Files.exists(directory.resolve(RESTORE_NOTE))) {
            throw new StoreException(directory + " already holds a store, or an unfinished one, and is never"
                    + " overwritten. Give an empty or new directory.");
        }
        // A crash may have left a lock or a draft.
        ForeignFiles.refuse(
                directory.toString(),
                List.of(Objects.requireNonNullElse(directory.toFile().list(), new String[0])),
                name -> name.startsWith(ForeignFiles.OWN_PREFIX) && (name.endsWith(".lock") || name.endsWith(".tmp")));
    }

    public static NewStore create(Path directory) {
        requireUnused(directory);
        Disk disk = FileDisk.open(directory);
        try {
            // Another process may have come and gone before the lock was taken.
            requireUnused(directory);
            disk.openOrCreate(RESTORE_NOTE).close();
            disk.sync();
        } catch (IOException e) {
            disk.close();
            throw StoreException.of("write to", disk.location(), e);
        } catch (StoreException e) {
            disk.close();
            throw e;
        }
        return open(disk, OwnThreads.open(disk));
    }

    /** Takes over the disk's runner, and begins a store there or goes on with an unfinished one. */
    public static NewStore open(Disk disk, StoreRunner runner) {
        return open(disk, runner, BlockingStore.PATIENCE);
    }

    static NewStore open(Disk disk, StoreRunner runner, Duration patience) {
        NewStore opened = new NewStore(disk, runner, patience);
        try {
            if (!opened.isFinished()) {
                opened.resume();
            }
            return opened;
        } catch (RuntimeException e) {
            opened.close();
            throw e;
        }
    }

    private void resume() {
        runner.execute(runner::start);
        // Entries were written in order, so those above the mark lack only the note that they are synced.
        end = store.get(target -> {
            List<Entry> held = target.held();
            target.commit(held.isEmpty() ? 0 : held.get(held.size() - 1).address());
            return target.mark();
        });
        enter(Math.max(1, store.get(EntryStore::holdings).epoch()));
    }

    private void enter(long next) {
        epoch = next;
        Holdings whole = new Holdings(next, Trust.INTACT, Holdings.INITIAL.gaps());
        store.run((target, done) -> target.vouch(whole, target.mark(), done));
    }

    public boolean isFinished() {
        return store.directory().layoutCell().read() != null;
    }

    /** The address through which it has been written. */
    public long end() {
        return end;
    }

    /** The entry at {@link #end}, if it has that. */
    public Optional<Entry> last() {
        awaitWrites();
        return end == 0
                ? Optional.empty()
                : store.scan(end - 1, end).entries().stream().findAny();
    }

    /** Adds all that there is of the log from its end through an address. */
    public void append(List<Entry> entries, long through) {
        long newest = entries.stream()
                .mapToLong(entry -> entry.origin().epoch())
                .max()
                .orElse(0);
        if (newest >= epoch) {
            enter(newest + 1);
        }
        end = through;
        write(
                FrameBuilder.recordBytes(entries, List.of()),
                (target, done) -> target.append(entries, () -> {
                    target.commit(through);
                    runner.onMark();
                    done.run();
                }));
    }

    /** Trims no further than the store's last address to be, since that would swallow the entries that it goes on with. */
    public void trim(List<Trim> trims, long last) {
        trim(trims.stream()
                .map(trim -> new Trim(
                        trim.stream(),
                        new StreamBounds(
                                Math.min(trim.bounds().trimmedThrough(), last),
                                Math.min(trim.bounds().tail(), last))))
                .toList());
    }

    /** For a copy that will go on past these trims. */
    public void trim(List<Trim> trims) {
        write(FrameBuilder.recordBytes(List.of(), trims), (target, done) -> target.backfill(List.of(), trims, done));
    }

    private void write(long bytes, BiConsumer<EntryStore, Runnable> step) {
        for (long start = System.nanoTime(); !store.get(target -> hasRoom(target, bytes)); ) {
            store.requireProgressSince(start);
            String full = store.get(target -> Objects.requireNonNullElse(target.fullReason(), ""));
            if (!full.isEmpty()) {
                throw new StoreException(full);
            }
            LockSupport.parkNanos(1_000_000);
        }
        unsynced.add(new Unsynced(store.begin(step), bytes));
        unsyncedBytes += bytes;
        while (!unsynced.isEmpty()
                && (unsyncedBytes > UNSYNCED_BYTES || unsynced.element().done.isDone())) {
            store.await(unsynced.element().done);
            unsyncedBytes -= unsynced.remove().bytes;
        }
    }

    private static boolean hasRoom(EntryStore target, long bytes) {
        target.wantRoom(target.costOf(bytes));
        return target.roomBytes(false) >= target.costOf(bytes);
    }

    /** Waits until what was written is durable. A gap at its end may not be. */
    public void awaitWrites() {
        unsynced.forEach(write -> store.await(write.done));
        store.requireWell();
    }

    /** Says whether clients, if it has any, may read it from here on. */
    public void show(boolean consistent) {
        runner.execute(() -> runner.show(consistent));
    }

    /** Makes all that was written durable, and its end too. */
    public void sync() {
        awaitWrites();
        store.run(EntryStore::sync);
    }

    /**
     * Lets a node serve it, and returns the new cluster id.
     *
     * @param commitMillis no later entry gets an earlier time than this, or than those written here
     */
    public UUID finish(long commitMillis) {
        sync();
        dropHolds();
        sync();
        Layout alone = Layout.alone(new NodeId(store.directory().incarnation()));
        Layout layout = new Layout(
                        alone.cluster(),
                        alone.seeds(),
                        alone.roster(),
                        alone.copies(),
                        alone.sequencer(),
                        alone.seats(),
                        Collections.nCopies(Math.toIntExact(epoch - 1), end),
                        commitMillis)
                .next(end, store.get(EntryStore::lastCommitMillis));
        store.directory().layoutCell().write(layout.encode());
        try {
            disk.delete(RESTORE_NOTE);
            disk.delete(MIRROR_NOTE);
            disk.sync();
        } catch (IOException e) {
            throw StoreException.of("write to", disk.location(), e);
        }
        return layout.cluster();
    }

    /** They were for backups of the old store, which this one cannot continue. */
    private void dropHolds() {
        for (boolean more = true; more; ) {
            NamePage holds =
                    store.read((target, reader) -> target.list(TrimHolds.PREFIX, "", Limits.PAGE_NAMES, false, reader));
            trim(holds.names().stream()
                    .map(stream -> new Trim(stream, new StreamBounds(end, 0)))
                    .toList());
            more = holds.more();
        }
    }

    @Override
    public void close() {
        store.close();
    }
}
