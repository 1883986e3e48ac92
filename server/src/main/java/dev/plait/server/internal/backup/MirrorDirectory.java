package dev.plait.server.internal.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.AtomicFiles;
import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.runtime.StorageException;
import dev.plait.server.internal.recover.NewStore;
import dev.plait.server.internal.recover.StoreRunner;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's data directory: an unfinished {@link NewStore}, and a note of whose copy it is.
 *
 * <p>After its first copy it is a true state of its source whenever it is opened. Entries that follow without a gap go straight
 * in. From a gap until the copy is settled again they wait in a file, which is applied only when whole, and again after a crash.
 * Meanwhile the note says that it is copying, so that half a difference is not promoted even if that file is lost. Clients can
 * read it exactly when it could be promoted.
 */
final class MirrorDirectory implements Copier.Target, AutoCloseable {
    static final String NOTE = NewStore.MIRROR_NOTE;
    private static final String PENDING = NOTE + ".pending";
    private static final String DRAFT = PENDING + ".tmp";
    private static final String WITHOUT_PENDING = ". Delete it, and then promote the mirror or run plait mirror again.";
    private static final String COPYING = "copying";
    private static final String CONSISTENT = "consistent";
    private static final String HEADING = "Plait mirror\nformat 1\nsource ";
    private static final Pattern FORM = Pattern.compile(HEADING
            + "(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12})\nstate (" + COPYING + "|" + CONSISTENT + ")\n");

    private record Waiting(OutputStream file, BackupWriter writer) {}

    private final Path path;
    private final Disk disk;
    private final NewStore store;
    private final UUID source;
    private boolean consistent;
    private @Nullable Waiting waiting;

    private MirrorDirectory(Path path, Disk disk, StoreRunner runner, UUID source, boolean consistent) {
        this.path = path;
        this.disk = disk;
        this.source = source;
        this.consistent = consistent;
        this.store = NewStore.open(disk, runner);
    }

    static boolean existsIn(Path path) {
        return Files.exists(path.resolve(NOTE));
    }

    /** @param source the store to copy if this is a new directory, or null if it has to be a mirror already */
    static MirrorDirectory open(Path path, @Nullable UUID source, Function<Disk, StoreRunner> runners)
            throws IOException {
        requireMirrorOrUnused(path, source);
        Disk disk = FileDisk.open(path);
        MirrorDirectory opened = null;
        try {
            requireMirrorOrUnused(path, source);
            if (!existsIn(path)) {
                writeNote(disk, requireNonNull(source), COPYING);
            }
            Matcher note = readNote(path);
            checkPending(path);
            opened = new MirrorDirectory(
                    path,
                    disk,
                    runners.apply(disk),
                    UUID.fromString(note.group(1)),
                    note.group(2).equals(CONSISTENT));
            disk.delete(DRAFT);
            if (Files.exists(path.resolve(PENDING))) {
                opened.applyPending();
            }
            opened.store.show(opened.consistent && !opened.isPromoted());
            return opened;
        } catch (IOException | RuntimeException e) {
            if (opened != null) {
                opened.close();
            }
            disk.close();
            throw e;
        }
    }

    static void check(Path path) throws IOException {
        var unused = readNote(path);
        checkPending(path);
    }

    private static Matcher readNote(Path path) throws IOException {
        Matcher note = FORM.matcher(new String(Files.readAllBytes(path.resolve(NOTE)), UTF_8).replace("\r\n", "\n"));
        if (!note.matches()) {
            throw new StoreException(
                    path.resolve(NOTE) + " is damaged, or from a newer Plait. Upgrade, or mirror to a new directory.");
        }
        return note;
    }

    /** Applying the start of a damaged one would spoil a state that can still be promoted. */
    private static void checkPending(Path path) {
        try {
            if (Files.exists(path.resolve(PENDING))) {
                var unused = Chain.verify(path.resolve(PENDING), step -> {});
            }
        } catch (StorageException e) {
            throw new StoreException(path.resolve(PENDING) + " is damaged or unreadable" + WITHOUT_PENDING, e);
        }
    }

    private static void requireMirrorOrUnused(Path path, @Nullable UUID source) {
        if (existsIn(path)) {
            return;
        } else if (source == null) {
            throw new StoreException(path + " is not a mirror, or has been promoted already. Check the path.");
        }
        NewStore.requireUnused(path);
    }

    private static void writeNote(Disk disk, UUID source, String state) throws IOException {
        byte[] text = (HEADING + source + "\nstate " + state + "\n").getBytes(UTF_8);
        var unused = AtomicFiles.write(disk, NOTE, file -> file.write(0, text));
    }

    UUID source() {
        return source;
    }

    boolean isConsistent() {
        return consistent;
    }

    /** It can be so with its note still there, after a crash. */
    boolean isPromoted() {
        return store.isFinished();
    }

    Position position() {
        return new Position(store.end(), store.last().map(Entry::commitMillis).orElse(0L));
    }

    @Override
    public void onUnsettled() {
        if (consistent) {
            try {
                OutputStream file = Files.newOutputStream(path.resolve(DRAFT));
                waiting = new Waiting(file, new BackupWriter(file, UUID.randomUUID(), source, null, store.end()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void onEntries(List<Entry> entries, long through) {
        if (waiting != null) {
            waiting.writer.onEntries(entries, through);
        } else {
            store.append(entries, through);
        }
    }

    @Override
    public void onTrims(List<Trim> trims) {
        if (waiting != null) {
            waiting.writer.onTrims(trims);
        } else {
            store.trim(trims);
        }
    }

    /** Makes the copy, which is settled there, durable. */
    void settle(Position end, Instant asOf) throws IOException {
        if (waiting != null) {
            // The difference must not outlive a crash that takes the entries before it.
            store.sync();
            var unused = waiting.writer.finish(end, asOf);
            waiting.file.close();
            waiting = null;
            try (DiskFile draft = disk.open(DRAFT)) {
                draft.sync();
            }
            AtomicFiles.publish(disk, PENDING);
            applyPending();
        } else if (!consistent) {
            store.sync();
            noteConsistent(true);
        } else {
            store.awaitWrites();
        }
    }

    private void applyPending() throws IOException {
        try (BackupReader pending = BackupReader.open(path.resolve(PENDING))) {
            if (pending.contents().after() > store.end()) {
                throw new StoreException(pending.path() + " follows address "
                        + pending.contents().after() + ", and the mirror ends at " + store.end() + WITHOUT_PENDING);
            }
            noteConsistent(false);
            pending.replay(new Restore.Cut(store, pending.contents().through(), true), bytes -> {});
        }
        store.sync();
        noteConsistent(true);
        disk.delete(PENDING);
        disk.sync();
    }

    private void noteConsistent(boolean now) throws IOException {
        writeNote(disk, source, now ? CONSISTENT : COPYING);
        consistent = now;
        store.show(now);
    }

    /** Returns the new store's id. */
    UUID promote() {
        return store.finish(0);
    }

    @Override
    public void close() throws IOException {
        try (NewStore closing = store) {
            if (waiting != null) {
                waiting.file.close();
                disk.delete(DRAFT);
            }
        }
    }
}
