package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.journal.CopyWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Chooses the segments whose live contents go into one new segment.
 *
 * <p>Nothing is copied while the journal as a whole is within its allowance, so what dies in the order of its writing is
 * just recycled. The cheaper a segment is to copy, the smaller the allowance. The sparsest go first, and only those that
 * are a quarter dead, so a copy frees at least a third of what it writes. Copies are kept apart from new entries: a segment of cold data is dense, and stays as it is.
 * Small segments join a copy that is at least half their size, so there are few, and each byte is merged only a
 * logarithmic number of times.
 */
record CompactionPolicy(long segmentBytes) {
    /** Bounds on the time and the heap that one copy takes. A single segment may exceed them. */
    private static final int MAX_SOURCES = 16;

    private static final int MAX_ENTRIES = 1 << 17;

    record Source(IndexedSegment segment, long liveBytes, int entries) {
        long capacity() {
            return segment.segment.capacity();
        }

        boolean isSparse() {
            return 4 * CopyWriter.costOf(liveBytes) < 3 * capacity();
        }

        double density() {
            return (double) liveBytes / Math.max(1, capacity());
        }
    }

    /** How much disk finished segments may take for so many live bytes, before one of this density is copied. */
    private long allowance(long liveBytes, double density) {
        return (long) (liveBytes * (1.1 + 0.4 * density)) + segmentBytes;
    }

    /** For a copy into a new file. If the disk is full, the allowance does not count. */
    List<Source> choose(List<Source> all, boolean full) {
        long liveBytes = all.stream().mapToLong(Source::liveBytes).sum();
        long capacity = capacityOf(all);
        List<Source> chosen = new ArrayList<>();
        for (Source next : sparsestFirst(all)) {
            // Going a segment beyond the need gathers more into each copy.
            if (!full && capacity + (chosen.isEmpty() ? 0 : segmentBytes) <= allowance(liveBytes, next.density())) {
                break;
            }
            if (chosen.isEmpty() || fits(chosen, next, segmentBytes)) {
                chosen.add(next);
                capacity -= next.capacity() - next.liveBytes;
            }
        }
        if (!chosen.isEmpty() && !full) {
            addSmall(all, chosen);
        }
        return chosen;
    }

    private void addSmall(List<Source> all, List<Source> chosen) {
        List<Source> small = all.stream()
                .filter(source -> source.capacity() < segmentBytes / 2 && !chosen.contains(source))
                .sorted(Comparator.comparingLong(Source::liveBytes))
                .toList();
        for (Source next : small) {
            long gathered = chosen.stream().mapToLong(Source::liveBytes).sum();
            if (next.liveBytes <= 2 * gathered && fits(chosen, next, segmentBytes)) {
                chosen.add(next);
            }
        }
    }

    /** For a copy into a spare file of this size. It is empty unless it frees more than that. */
    List<Source> chooseFor(List<Source> all, int spareBytes) {
        List<Source> chosen = new ArrayList<>();
        for (Source next : sparsestFirst(all)) {
            if (fits(chosen, next, spareBytes)) {
                chosen.add(next);
            }
        }
        return capacityOf(chosen) > spareBytes ? chosen : List.of();
    }

    private static List<Source> sparsestFirst(List<Source> all) {
        return all.stream()
                .filter(Source::isSparse)
                .sorted(Comparator.comparingDouble(Source::density))
                .toList();
    }

    private static boolean fits(List<Source> chosen, Source next, long limitBytes) {
        long bytes = next.liveBytes;
        long entries = next.entries;
        for (Source source : chosen) {
            bytes += source.liveBytes;
            entries += source.entries;
        }
        return CopyWriter.costOf(bytes) <= limitBytes
                && chosen.size() < MAX_SOURCES
                && (chosen.isEmpty() || entries <= MAX_ENTRIES);
    }

    private static long capacityOf(List<Source> sources) {
        return sources.stream().mapToLong(Source::capacity).sum();
    }
}
