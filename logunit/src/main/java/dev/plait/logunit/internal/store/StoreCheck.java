package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.index.IndexFile;
import dev.plait.logunit.internal.index.Posting;
import dev.plait.logunit.internal.index.SegmentIndex;
import dev.plait.logunit.internal.index.StreamTable;
import dev.plait.logunit.internal.journal.JournalRecovery;
import dev.plait.logunit.internal.journal.Manifest;
import dev.plait.logunit.internal.journal.Segment;
import dev.plait.logunit.internal.journal.SegmentScanner;
import dev.plait.logunit.internal.journal.SegmentSizes;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Reads every synced byte of a data directory, and says what a start would meet. It blocks.
 *
 * <p>It judges by the same code as a start, which mends as it goes. So it takes two views of the directory: the original,
 * which it only reads, and a scratch one whose changes are thrown away.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class StoreCheck {
    private static final List<String> DOUBLED = List.of(
            "plait.id", "plait.id.copy", "plait.layout.a", "plait.layout.b", "plait.manifest.a", "plait.manifest.b");

    /** Hears of each finding as it is made. */
    public interface Listener {
        /** Synced data is lost here. */
        void onDamaged(String file, String what);

        /** The node sees to it by itself, and loses nothing that was acknowledged. */
        void onMendable(String file, String what);

        void onProgress(int segmentsDone, int segments, long bytes);
    }

    /**
     * What was read.
     *
     * @param layout as stored, or null if the directory has none
     */
    public record Totals(byte @Nullable [] layout, int segments, long bytes, long entries, long mark) {}

    private final Disk original;
    private final Disk scratch;
    private final Listener listener;

    /** Throws {@link StoreException} if there is too little left to go by. */
    public static Totals run(Disk original, Disk scratch, RandomGenerator random, Listener listener) {
        try {
            return new StoreCheck(original, scratch, listener).check(DataDirectory.open(scratch, random));
        } catch (IOException e) {
            throw StoreException.of("read", original.location(), e);
        }
    }

    private Totals check(DataDirectory directory) throws IOException {
        Set<String> present = new TreeSet<>(original.list());
        for (String name : DOUBLED) {
            if (!present.contains(name) || !Arrays.equals(contents(original, name), contents(scratch, name))) {
                listener.onMendable(name, "is missing or differs from its other copy");
            }
        }
        Set<Segment> losing = new LinkedHashSet<>();
        SegmentSizes sizes = new SegmentSizes(StoreOptions.builder().build().segmentBytes());
        JournalRecovery journal =
                new JournalRecovery(scratch, directory.manifestCell(), directory.salt(), sizes, losing::add);
        Manifest manifest = journal.manifest();
        if (losing.isEmpty() && manifest.holdings().trust() == Trust.DAMAGED) {
            listener.onDamaged("plait.manifest", "records damage that the node has yet to repair from the others");
        }
        int done = 0;
        long bytes = 0;
        long entries = 0;
        long mark = manifest.mark();
        for (Segment segment : manifest.segments()) {
            IndexedSegment indexed = new IndexedSegment(segment);
            Replay replay = new Replay(indexed);
            boolean intact = false;
            try {
                if (losing.contains(segment)) {
                    listener.onDamaged(segment.fileName(), "is missing");
                } else if (segment == manifest.active()) {
                    checkActive(journal, segment, replay, losing);
                } else {
                    try (DiskFile file = original.open(segment.fileName())) {
                        SegmentScanner.scanFinished(file, segment, replay);
                    }
                    intact = true;
                }
            } catch (MalformedException e) {
                listener.onDamaged(segment.fileName(), "has " + e.getMessage());
            } catch (IOException e) {
                listener.onDamaged(segment.fileName(), "cannot be read: " + e.getMessage());
            }
            mark = Math.max(mark, replay.mark);
            replay.onMark(Long.MAX_VALUE);
            List<Posting> found = everyEntry(replay.index);
            if (intact && present.contains(indexed.indexName())) {
                checkIndex(indexed, found);
            }
            entries += found.size();
            bytes += segment.end();
            listener.onProgress(++done, manifest.segments().size(), bytes);
        }
        if (present.contains(Indexer.SNAPSHOT)) {
            checkSnapshot(directory);
        }
        return new Totals(directory.layoutCell().read(), done, bytes, entries, mark);
    }

    private void checkActive(JournalRecovery journal, Segment segment, Replay replay, Set<Segment> losing)
            throws IOException {
        List<String> before = scratch.list();
        journal.recoverActive(replay);
        if (losing.contains(segment)) {
            listener.onDamaged(
                    segment.fileName(), "has a bad frame at byte " + segment.end() + ", which had been synced");
        } else if (!before.containsAll(scratch.list())) {
            // Recovery has set something aside.
            listener.onMendable(segment.fileName(), "ends in an unfinished write at byte " + segment.end());
        }
    }

    private void checkIndex(IndexedSegment segment, List<Posting> expected) {
        try (DiskFile file = original.open(segment.indexName())) {
            IndexFile index = new IndexFile(file, segment.segment.tag());
            var unused = index.readOutline();
            index.shares((summary, postings) -> {});
            if (!everyEntry(index).equals(expected)) {
                throw new MalformedException("other entries than " + segment.segment.fileName());
            }
        } catch (IOException | MalformedException e) {
            listener.onMendable(
                    segment.indexName(), "is damaged (" + e.getMessage() + "); delete it to have it rebuilt");
        }
    }

    private void checkSnapshot(DataDirectory directory) {
        try (DiskFile file = original.open(Indexer.SNAPSHOT)) {
            var unused = new StreamTable().read(file, directory.salt());
        } catch (IOException | MalformedException e) {
            listener.onMendable(Indexer.SNAPSHOT, "is damaged (" + e.getMessage() + ")");
        }
    }

    private static List<Posting> everyEntry(SegmentIndex index) throws IOException {
        return index.find(null, 0, Long.MAX_VALUE, false, Integer.MAX_VALUE);
    }

    private static byte[] contents(Disk disk, String name) throws IOException {
        try (DiskFile file = disk.open(name)) {
            return file.read(0, Math.toIntExact(file.size()));
        }
    }
}
