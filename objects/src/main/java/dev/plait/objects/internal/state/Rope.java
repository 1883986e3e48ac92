package dev.plait.objects.internal.state;

import dev.plait.runtime.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A persistent sequence of values, with keys or without, in a tree of small arrays. Every operation on one position
 * takes logarithmic time.
 *
 * <p>A library's persistent map would cost a node for each entry, and could be stored only through a codec, which would
 * keep every value in the heap. No part is referred to twice, so a restored rope encodes as the original does.
 */
sealed interface Rope {
    int WIDTH = 32;

    int size();

    byte[] key(int index);

    Bytes value(int index);

    /** The key's position, or else the complement of where it would go. The keys must be in order. */
    int search(byte[] key);

    /** The same keys, with one other value. It visits far less than {@link #splice}. */
    Rope with(int index, Bytes value);

    /** Like {@link #splice}, giving as many nodes of this one's height as it takes. */
    List<Rope> pieces(int from, int to, Twig with);

    static Rope empty() {
        return Twig.nothing();
    }

    /** Replaces the positions from {@code from} up to {@code to}. */
    default Rope splice(int from, int to, Twig with) {
        List<Rope> level = pieces(from, to, with);
        while (level.size() > 1) {
            level = Branch.over(level);
        }
        Rope top = level.isEmpty() ? empty() : level.get(0);
        while (top instanceof Branch branch && branch.children().length == 1) {
            top = branch.children()[0];
        }
        return top;
    }

    /** Cuts a row into the fewest even parts that fit a node. */
    private static int[] cuts(int length) {
        int[] cuts = new int[(length + WIDTH - 1) / WIDTH + 1];
        for (int i = 1; i < cuts.length; i++) {
            cuts[i] = (int) ((long) length * i / (cuts.length - 1));
        }
        return cuts;
    }

    /** Entries side by side. In a rope without keys, that array is empty. */
    record Twig(byte[][] keys, Bytes[] values) implements Rope {
        static Twig nothing() {
            return of(new Bytes[0]);
        }

        static Twig of(Bytes[] values) {
            return new Twig(new byte[0][], values);
        }

        @Override
        public int size() {
            return values.length;
        }

        @Override
        public byte[] key(int index) {
            return keys[index];
        }

        @Override
        public Bytes value(int index) {
            return values[index];
        }

        @Override
        public Rope with(int index, Bytes value) {
            Bytes[] next = values.clone();
            next[index] = value;
            return new Twig(keys, next);
        }

        @Override
        public int search(byte[] key) {
            return Arrays.binarySearch(keys, key, Arrays::compareUnsigned);
        }

        @Override
        public List<Rope> pieces(int from, int to, Twig with) {
            boolean keyed = keys.length + with.keys.length > 0;
            byte[][] allKeys = keyed ? spliced(keys, from, to, with.keys) : new byte[0][];
            Bytes[] allValues = spliced(values, from, to, with.values);
            int[] cuts = cuts(allValues.length);
            if (cuts.length == 2) {
                return List.of(new Twig(allKeys, allValues));
            }
            List<Rope> twigs = new ArrayList<>();
            for (int i = 1; i < cuts.length; i++) {
                twigs.add(new Twig(
                        keyed ? Arrays.copyOfRange(allKeys, cuts[i - 1], cuts[i]) : new byte[0][],
                        Arrays.copyOfRange(allValues, cuts[i - 1], cuts[i])));
            }
            return twigs;
        }

        private static <T> T[] spliced(T[] row, int from, int to, T[] with) {
            T[] result = Arrays.copyOf(row, row.length - (to - from) + with.length);
            System.arraycopy(with, 0, result, from, with.length);
            System.arraycopy(row, to, result, from + with.length, row.length - to);
            return result;
        }
    }

    /** Its children are of one height, and none is empty. */
    record Branch(Rope[] children, int[] ends) implements Rope {
        private static List<Rope> over(List<Rope> row) {
            List<Rope> branches = new ArrayList<>();
            int[] cuts = cuts(row.size());
            for (int i = 1; i < cuts.length; i++) {
                Rope[] children = new Rope[cuts[i] - cuts[i - 1]];
                int[] ends = new int[children.length];
                int size = 0;
                for (int j = 0; j < children.length; j++) {
                    children[j] = row.get(cuts[i - 1] + j);
                    size += children[j].size();
                    ends[j] = size;
                }
                branches.add(new Branch(children, ends));
            }
            return branches;
        }

        @Override
        public int size() {
            return ends[ends.length - 1];
        }

        private int start(int child) {
            return child == 0 ? 0 : ends[child - 1];
        }

        private int childAt(int index) {
            int child = 0;
            while (index >= ends[child]) {
                child++;
            }
            return child;
        }

        @Override
        public byte[] key(int index) {
            int child = childAt(index);
            return children[child].key(index - start(child));
        }

        @Override
        public Bytes value(int index) {
            int child = childAt(index);
            return children[child].value(index - start(child));
        }

        @Override
        public Rope with(int index, Bytes value) {
            int child = childAt(index);
            Rope[] next = children.clone();
            next[child] = children[child].with(index - start(child), value);
            return new Branch(next, ends);
        }

        @Override
        public int search(byte[] key) {
            int low = 0;
            for (int high = children.length - 1; low < high; ) {
                int middle = (low + high + 1) >>> 1;
                if (Arrays.compareUnsigned(children[middle].key(0), key) <= 0) {
                    low = middle;
                } else {
                    high = middle - 1;
                }
            }
            int found = children[low].search(key);
            return found >= 0 ? found + start(low) : found - start(low);
        }

        @Override
        public List<Rope> pieces(int from, int to, Twig with) {
            List<Rope> row = new ArrayList<>(children.length + 1);
            int start = 0;
            for (Rope child : children) {
                int end = start + child.size();
                if (start <= from && (from < end || end == size())) {
                    row.addAll(child.pieces(from - start, Math.min(to, end) - start, with));
                } else if (end <= from || to <= start) {
                    row.add(child);
                } else if (to < end) {
                    row.addAll(child.pieces(0, to - start, Twig.nothing()));
                }
                start = end;
            }
            return over(row);
        }
    }
}
