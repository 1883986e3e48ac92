package dev.plait.objects.internal.state;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.StoredAs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The elements of a list or queue. Each kind logs the mutators under its own names, as in {@link TreeRoot}. */
public abstract class Sequence {
    private static final int SLICE_BYTES = 1 << 20;

    private Rope elements = Rope.empty();
    /** The elements that have been delivered and not yet acknowledged, by their lease's id and then their number. */
    private Rope delivered = Rope.empty();

    private long shifts;

    /**
     * Neighbouring elements.
     *
     * @param size of the whole sequence
     * @param shifts how many changes have moved or removed elements; while it stays the same, so do positions
     */
    public record Slice(Bytes[] elements, int size, long shifts) {}

    /** Up to {@code count} elements: those from the position on or, backwards, those just before it. */
    @Accessor
    public Slice slice(int position, int count, boolean backwards) {
        int size = elements.size();
        int most = position < 0 || position > size ? 0 : Math.min(count, backwards ? position : size - position);
        int taken = 0;
        for (long bytes = 0; taken < most; taken++) {
            bytes += elements.value(backwards ? position - 1 - taken : position + taken)
                    .length();
            if (taken > 0 && bytes > SLICE_BYTES) {
                break;
            }
        }
        Bytes[] slice = new Bytes[taken];
        for (int i = 0; i < taken; i++) {
            slice[i] = elements.value((backwards ? position - taken : position) + i);
        }
        return new Slice(slice, size, shifts);
    }

    @Mutator
    public void append(Bytes[] added) {
        elements = elements.splice(elements.size(), elements.size(), Rope.Twig.of(added));
    }

    /** Positions past the end stand for the end. */
    @Mutator
    public void splice(int from, int to, Bytes[] with) {
        replace(Math.min(from, elements.size()), Math.min(to, elements.size()), with);
    }

    @MutatorAccessor
    public @Nullable Bytes poll() {
        if (elements.size() == 0) {
            return null;
        }
        Bytes first = elements.value(0);
        replace(0, 1, new Bytes[0]);
        return first;
    }

    @MutatorAccessor
    public @Nullable Bytes deliver(long lease, long number) {
        Bytes first = poll();
        if (first != null) {
            int at = rankOf(lease, number);
            delivered =
                    delivered.splice(at, at, new Rope.Twig(new byte[][] {keyOf(lease, number)}, new Bytes[] {first}));
        }
        return first;
    }

    /** Ends a lease's deliveries with numbers from one to before another. Those that go back return to the front. */
    @Mutator
    public void settle(long lease, long from, long to, boolean back) {
        int first = rankOf(lease, from);
        Bytes[] settled = new Bytes[rankOf(lease, to) - first];
        for (int i = 0; i < settled.length; i++) {
            settled[i] = delivered.value(first + i);
        }
        delivered = delivered.splice(first, first + settled.length, Rope.Twig.nothing());
        replace(0, 0, back ? settled : new Bytes[0]);
    }

    @Accessor
    public boolean isDelivered(long lease, long number) {
        return delivered.search(keyOf(lease, number)) >= 0;
    }

    /** The leases that have deliveries. */
    @Accessor
    public List<Long> receivers() {
        List<Long> leases = new ArrayList<>();
        for (int at = 0; at < delivered.size(); at = rankOf(leases.get(leases.size() - 1), Long.MAX_VALUE)) {
            leases.add(ByteBuffer.wrap(delivered.key(at)).getLong());
        }
        return leases;
    }

    private int rankOf(long lease, long number) {
        int index = delivered.search(keyOf(lease, number));
        return index < 0 ? ~index : index;
    }

    private static byte[] keyOf(long lease, long number) {
        return ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(lease)
                .putLong(number)
                .array();
    }

    private void replace(int from, int to, Bytes[] with) {
        shifts += to - from == with.length ? 0 : 1;
        elements = elements.splice(from, to, Rope.Twig.of(with));
    }

    private static <T extends Sequence> T copy(Sequence from, T to) {
        ((Sequence) to).elements = from.elements;
        ((Sequence) to).shifts = from.shifts;
        ((Sequence) to).delivered = from.delivered;
        return to;
    }

    @StoredAs("SharedList")
    public static class OfList extends Sequence {
        public OfList fork() {
            return Sequence.copy(this, new OfList());
        }

        @Override
        @Mutator(name = "listAppend")
        public void append(Bytes[] added) {
            super.append(added);
        }

        @Override
        @Mutator(name = "listSplice")
        public void splice(int from, int to, Bytes[] with) {
            super.splice(from, to, with);
        }

        @Override
        @MutatorAccessor(name = "listPoll")
        public @Nullable Bytes poll() {
            return super.poll();
        }
    }

    @StoredAs("SharedQueue")
    public static class OfQueue extends Sequence {
        public OfQueue fork() {
            return Sequence.copy(this, new OfQueue());
        }

        @Override
        @Mutator(name = "queueAppend")
        public void append(Bytes[] added) {
            super.append(added);
        }

        @Override
        @Mutator(name = "queueSplice")
        public void splice(int from, int to, Bytes[] with) {
            super.splice(from, to, with);
        }

        @Override
        @MutatorAccessor(name = "queuePoll")
        public @Nullable Bytes poll() {
            return super.poll();
        }
    }
}
