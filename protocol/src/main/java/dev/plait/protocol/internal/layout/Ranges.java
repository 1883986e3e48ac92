package dev.plait.protocol.internal.layout;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An immutable set of addresses, kept as runs. Every pair of bounds here means {@code after < address <= through}. */
public record Ranges(List<Range> runs) {
    public static final Ranges NONE = new Ranges(List.of());

    /** The addresses with {@code after < address <= through}. */
    public record Range(long after, long through) {}

    public static Ranges of(List<Long> ascending) {
        List<Range> runs = new ArrayList<>();
        for (int from = 0, to = 1; from < ascending.size(); from = to++) {
            while (to < ascending.size() && ascending.get(to) == ascending.get(to - 1) + 1) {
                to++;
            }
            runs.add(new Range(ascending.get(from) - 1, ascending.get(to - 1)));
        }
        return new Ranges(runs);
    }

    public Ranges plus(long after, long through) {
        if (after >= through) {
            return this;
        }
        List<Range> result = new ArrayList<>();
        for (Range run : runs) {
            if (run.through < after || run.after > through) {
                result.add(run);
            } else {
                after = Math.min(after, run.after);
                through = Math.max(through, run.through);
            }
        }
        result.add(new Range(after, through));
        result.sort(Comparator.comparingLong(Range::after));
        return new Ranges(result);
    }

    public Ranges minus(long after, long through) {
        if (after >= through) {
            return this;
        }
        List<Range> result = new ArrayList<>();
        for (Range run : runs) {
            if (run.after < after) {
                result.add(new Range(run.after, Math.min(run.through, after)));
            }
            if (run.through > through) {
                result.add(new Range(Math.max(run.after, through), run.through));
            }
        }
        return new Ranges(result);
    }

    /** The first run that has anything above the address. */
    public @Nullable Range firstAbove(long address) {
        int low = 0;
        int high = runs.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (runs.get(middle).through > address) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low < runs.size() ? runs.get(low) : null;
    }

    public boolean contains(long address) {
        Range run = firstAbove(address - 1);
        return run != null && run.after < address;
    }

    /** The highest address, or 0. */
    public long last() {
        return runs.isEmpty() ? 0 : runs.get(runs.size() - 1).through;
    }

    public long size() {
        return runs.stream().mapToLong(run -> run.through - run.after).sum();
    }

    public void write(ByteWriter out) {
        out.list(runs, (to, run) -> to.varLong(run.after).varLong(run.through - run.after));
    }

    public static Ranges read(ByteReader in) {
        return new Ranges(in.list(from -> {
            long after = from.varLong();
            return new Range(after, after + from.varLong());
        }));
    }
}
