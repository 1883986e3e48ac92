package dev.plait.objects.internal.state;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.StoredAs;
import dev.plait.runtime.Unchecked;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The entries of one range of keys. Only its parent knows the range; its {@code Ref} is renewed when that changes. */
@StoredAs("TreeLeaf")
public class LeafNode {
    /** What an entry weighs beyond its bytes, so that one limit bounds both the bytes and the count. */
    public static final int ENTRY_WEIGHT = 256;

    private static final int RUN_OF_APPENDS = 8;

    /** Concurrent loaders are only nearly in order, so an insert this close to the end counts as an append. */
    private static final int NEAR_THE_END = 32;

    private Rope entries = Rope.empty();
    /** The marks of the entries that are to expire. Writing a key takes its mark away. */
    private Rope marks = Rope.empty();

    private long weight;
    private int appends;

    /** How full a leaf is, and whether its latest keys arrived in ascending order. */
    public record Load(int count, long weight, boolean ascending) {}

    public static long weightOf(byte[] key, Bytes value) {
        return (long) ENTRY_WEIGHT + key.length + value.length();
    }

    /** A leaf with the entries of an ascending page. */
    public static LeafNode of(Page page, boolean ascending) {
        LeafNode leaf = new LeafNode();
        leaf.adopt(page);
        leaf.appends = ascending ? RUN_OF_APPENDS : 0;
        return leaf;
    }

    public LeafNode fork() {
        LeafNode fork = new LeafNode();
        fork.entries = entries;
        fork.marks = marks;
        fork.weight = weight;
        fork.appends = appends;
        return fork;
    }

    @Accessor
    public @Nullable Bytes get(@ConflictKey byte[] key) {
        int index = entries.search(key);
        return index < 0 ? null : entries.value(index);
    }

    @Accessor
    public boolean contains(@ConflictKey byte[] key) {
        return entries.search(key) >= 0;
    }

    @Accessor
    public int count(Range range) {
        return Math.max(0, rank(range.high()) - rank(range.low()));
    }

    @Accessor
    public Load load() {
        return new Load(entries.size(), weight, appends >= RUN_OF_APPENDS);
    }

    @Accessor
    public Page scan(Scan scan) {
        int from = rank(scan.range().low());
        int to = rank(scan.range().high());
        int most = Math.max(0, Math.min(to - from, scan.maxCount()));
        byte[][] keys = new byte[most][];
        Bytes[] values = new Bytes[scan.withValues() ? most : 0];
        int count = 0;
        for (long taken = 0; count < most; count++) {
            int index = scan.descending() ? to - 1 - count : from + count;
            keys[count] = entries.key(index);
            taken += ENTRY_WEIGHT + keys[count].length;
            if (scan.withValues()) {
                values[count] = entries.value(index);
                taken += values[count].length();
            }
            if (count > 0 && taken > scan.maxWeight()) {
                break;
            }
        }
        return new Page(
                Arrays.copyOf(keys, count), Arrays.copyOf(values, Math.min(count, values.length)), count < to - from);
    }

    // The keyed mutators assign fields, which the checks cannot tell from changing other keys.
    @Mutator(name = "leafSet")
    @Unchecked
    public void set(@ConflictKey byte[] key, Bytes value) {
        store(key, value);
    }

    @MutatorAccessor(name = "leafPut")
    @Unchecked
    public @Nullable Bytes put(@ConflictKey byte[] key, Bytes value) {
        return store(key, value);
    }

    @Mutator(name = "leafUpdate")
    @Unchecked
    public void update(@ConflictKey byte[] key, UpdateFunction function, int offset, long operand) {
        var unused = updateAndGet(key, function, offset, operand);
    }

    @MutatorAccessor(name = "leafUpdateAndGet")
    @Unchecked
    public Bytes updateAndGet(@ConflictKey byte[] key, UpdateFunction function, int offset, long operand) {
        Bytes next = function.apply(get(key), offset, operand);
        store(key, next);
        return next;
    }

    @Mutator(name = "leafDelete")
    @Unchecked
    public void delete(@ConflictKey byte[] key) {
        unmark(key);
        int index = entries.search(key);
        if (index >= 0) {
            remove(index, index + 1);
        }
    }

    @Accessor
    public @Nullable Bytes markOf(@ConflictKey byte[] key) {
        int index = marks.search(key);
        return index < 0 ? null : marks.value(index);
    }

    /** Marks a key that has just been written. */
    @Mutator(name = "leafMark")
    @Unchecked
    public void mark(@ConflictKey byte[] key, Bytes mark) {
        unmark(key);
        int at = ~marks.search(key);
        marks = marks.splice(at, at, new Rope.Twig(new byte[][] {key}, new Bytes[] {mark}));
    }

    @Accessor
    public Page marksFrom(byte[] low) {
        int from = rank(marks, low);
        byte[][] keys = new byte[marks.size() - from][];
        Bytes[] values = new Bytes[keys.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = marks.key(from + i);
            values[i] = marks.value(from + i);
        }
        return new Page(keys, values, false);
    }

    // A call's name tells readers of the log whether the collection's entries changed. With these two they did not.
    @Mutator(name = "leafWriteIndex")
    @Unchecked
    public void writeIndex(@ConflictKey byte[] key, @Nullable Bytes value) {
        if (value == null) {
            delete(key);
        } else {
            store(key, value);
        }
    }

    @Mutator(name = "leafCut")
    public void cut(Range range) {
        deleteRange(range);
    }

    @Mutator(name = "leafDeleteRange")
    public void deleteRange(Range range) {
        int firstMark = rank(marks, range.low());
        marks = marks.splice(firstMark, Math.max(firstMark, rank(marks, range.high())), Rope.Twig.nothing());
        int from = rank(range.low());
        remove(from, Math.max(from, rank(range.high())));
        appends = 0;
    }

    /** Takes in an ascending page from a neighbour, whose keys all lie on one side of this leaf's. */
    @Mutator(name = "leafAdopt")
    public void adopt(Page page) {
        if (page.keys().length > 0) {
            int at = rank(page.keys()[0]);
            entries = entries.splice(at, at, new Rope.Twig(page.keys(), page.values()));
            for (int i = 0; i < page.keys().length; i++) {
                weight += weightOf(page.keys()[i], page.values()[i]);
            }
        }
    }

    private void unmark(byte[] key) {
        int index = marks.search(key);
        if (index >= 0) {
            marks = marks.splice(index, index + 1, Rope.Twig.nothing());
        }
    }

    private @Nullable Bytes store(byte[] key, Bytes value) {
        unmark(key);

        int index = entries.search(key);
        if (index >= 0) {
            Bytes old = entries.value(index);
            entries = entries.with(index, value);
            weight += value.length() - old.length();
            return old;
        }
        boolean append = entries.size() - ~index <= Math.min(NEAR_THE_END, entries.size() / 8);
        appends = append ? Math.min(appends + 1, 2 * RUN_OF_APPENDS) : appends / 2;
        entries = entries.splice(~index, ~index, new Rope.Twig(new byte[][] {key}, new Bytes[] {value}));
        weight += weightOf(key, value);
        return null;
    }

    private void remove(int from, int to) {
        for (int i = from; i < to; i++) {
            weight -= weightOf(entries.key(i), entries.value(i));
        }
        entries = entries.splice(from, to, Rope.Twig.nothing());
    }

    /** How many keys are below this one; given null, all. */
    private int rank(byte @Nullable [] key) {
        return rank(entries, key);
    }

    private static int rank(Rope rope, byte @Nullable [] key) {
        int index = key == null ? rope.size() : rope.search(key);
        return index < 0 ? ~index : index;
    }
}
