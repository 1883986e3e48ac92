package dev.plait.txn.internal.tree;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.api.Test;

/** The nodes are tiny and the tree starts three levels deep, so a few operations split and unlink at every level. */
@Param(name = "key", gen = IntGen.class, conf = "0:11")
public class TreeLincheckTest {
    private static final List<Integer> START = List.of(0, 2, 4, 5, 6, 8, 10);
    private static final TreeTest.Entry[] ENTRIES =
            IntStream.range(0, 13).mapToObj(TreeTest.Entry::new).toArray(TreeTest.Entry[]::new);

    private final Tree<TreeTest.Entry> tree = new Tree<>(2, 2);

    public TreeLincheckTest() {
        START.forEach(this::add);
    }

    @Operation
    public boolean contains(@Param(name = "key") int key) {
        return tree.get(ENTRIES[key], Witness.NONE) != null;
    }

    @Operation
    public boolean containsByBatch(@Param(name = "key") int key) {
        Lookups<TreeTest.Entry> lookups = new Lookups<>();
        lookups.add(tree, ENTRIES[key]);
        lookups.run(Witness.NONE);
        return lookups.found(0) != null;
    }

    @Operation
    public boolean add(@Param(name = "key") int key) {
        Leaves leaves = new Leaves();
        tree.getOrAdd(ENTRIES[key], absent -> ENTRIES[key], leaves);
        return leaves.inserted;
    }

    @Operation
    public boolean remove(@Param(name = "key") int key) {
        return tree.remove(ENTRIES[key]);
    }

    /** A scan whose leaves have kept their versions is atomic, which is what protects transactions from phantoms. */
    @Operation
    public int validatedScan(@Param(name = "key") int low, boolean reverse) {
        while (true) {
            Leaves leaves = new Leaves();
            Cursor<TreeTest.Entry> cursor = tree.cursor(ENTRIES[low], ENTRIES[Math.min(12, low + 4)], reverse, leaves);
            int digest = 0;
            for (TreeTest.Entry entry = cursor.next(); entry != null; entry = cursor.next()) {
                digest = 16 * digest + entry.number + 1;
            }
            if (leaves.stand()) {
                return digest;
            }
        }
    }

    @Test
    void everyExploredInterleavingIsLinearizable() {
        new ModelCheckingOptions()
                .iterations(Integer.getInteger("plait.seeds", 15))
                .invocationsPerIteration(150)
                .threads(2)
                .actorsBefore(4)
                .actorsPerThread(3)
                .actorsAfter(2)
                .sequentialSpecification(Model.class)
                .check(TreeLincheckTest.class);
    }

    @Test
    void realThreadsAreLinearizable() {
        new StressOptions()
                .iterations(Integer.getInteger("plait.seeds", 15))
                .invocationsPerIteration(300)
                .threads(2)
                .actorsPerThread(6)
                .sequentialSpecification(Model.class)
                .check(TreeLincheckTest.class);
    }

    private static final class Leaves implements Witness {
        private final List<Node> nodes = new ArrayList<>();
        private final List<Long> versions = new ArrayList<>();
        boolean inserted;

        @Override
        public void saw(Node leaf, long version) {
            nodes.add(leaf);
            versions.add(version);
        }

        @Override
        public void changed(Node leaf, long before, long after, Node splitOff) {
            inserted = true;
        }

        boolean stand() {
            for (int i = 0; i < nodes.size(); i++) {
                if (!nodes.get(i).isAt(versions.get(i))) {
                    return false;
                }
            }
            return true;
        }
    }

    public static final class Model {
        private final TreeSet<Integer> keys = new TreeSet<>(START);

        public boolean contains(int key) {
            return keys.contains(key);
        }

        public boolean containsByBatch(int key) {
            return keys.contains(key);
        }

        public boolean add(int key) {
            return keys.add(key);
        }

        public boolean remove(int key) {
            return keys.remove(key);
        }

        public int validatedScan(int low, boolean reverse) {
            NavigableSet<Integer> range = keys.subSet(low, true, low + 4, false);
            int digest = 0;
            for (int key : reverse ? range.descendingSet() : range) {
                digest = 16 * digest + key + 1;
            }
            return digest;
        }
    }
}
