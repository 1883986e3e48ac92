package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.index.Outline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Finds the segments that may hold an address, in logarithmic time. It is an interval tree over their runs, laid out in an
 * array: the root of any range of the array is its middle. It never changes, and stands for one list of segments.
 */
final class AddressMap {
    private record Run(long first, long last, IndexedSegment segment) {}

    final List<IndexedSegment> segments;

    /** Those that had no outline yet, and so may have grown. They are few. */
    private final List<IndexedSegment> growing = new ArrayList<>();

    private final Run[] runs;

    /** The last address of each subtree. */
    private final long[] reach;

    AddressMap(List<IndexedSegment> segments) {
        this.segments = segments;
        List<Run> all = new ArrayList<>();
        for (IndexedSegment segment : segments) {
            Outline outline = segment.outline;
            if (outline == null) {
                growing.add(segment);
                continue;
            }
            for (int run = 0; run < outline.runs(); run++) {
                all.add(new Run(outline.first(run), outline.last(run), segment));
            }
        }
        all.sort(Comparator.comparingLong(Run::first));
        runs = all.toArray(Run[]::new);
        reach = new long[runs.length];
        measure(0, runs.length);
    }

    private long measure(int from, int to) {
        if (from == to) {
            return 0;
        }
        int middle = (from + to) >>> 1;
        reach[middle] = Math.max(runs[middle].last, Math.max(measure(from, middle), measure(middle + 1, to)));
        return reach[middle];
    }

    List<IndexedSegment> at(long address) {
        List<IndexedSegment> found = new ArrayList<>();
        for (IndexedSegment segment : growing) {
            if (segment.nearest(address - 1, address, false) != 0) {
                found.add(segment);
            }
        }
        search(0, runs.length, address, found);
        return found;
    }

    private void search(int from, int to, long address, List<IndexedSegment> found) {
        int middle = (from + to) >>> 1;
        if (from == to || reach[middle] < address) {
            return;
        }
        search(from, middle, address, found);
        if (runs[middle].first <= address) {
            if (runs[middle].last >= address) {
                found.add(runs[middle].segment);
            }
            search(middle + 1, to, address, found);
        }
    }
}
