package dev.plait.txn.internal.tree;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The nodes are tiny and the tree starts three levels deep, so a few operations split and unlink at every level. */
@Param(name = "key", gen = IntGen.class, conf = "0:11")
public class TreeLincheckTest {
    private static final int INVOCATIONS = Integer.getInteger("plait.interleavings", 120);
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
            int digest = scan(low, reverse, leaves);
            if (leaves.stand()) {
                return digest;
            }
        }
    }

    /** Random scenarios seldom hit the one key that a split or an unlink moves, so these aim at it. */
    @Test
    @Tag("model-checking")
    void everyOperationIsLinearizableBesideASplitOrAnUnlink() {
        ModelCheckingOptions options = modelChecking().iterations(0).invocationsPerIteration(INVOCATIONS);
        List<Actor> after = List.of(actor("validatedScan", 0, false), actor("validatedScan", 4, true));
        for (Actor rival : List.of(
                actor("contains", 2),
                actor("containsByBatch", 2),
                actor("add", 3),
                actor("remove", 2),
                actor("validatedScan", 0, false),
                actor("validatedScan", 0, true))) {
            options.addCustomScenario(
                    new ExecutionScenario(List.of(), List.of(List.of(actor("add", 1)), List.of(rival)), after, null));
        }
        for (Actor rival : List.of(
                actor("add", 3),
                actor("remove", 4),
                actor("validatedScan", 2, false),
                actor("validatedScan", 2, true))) {
            options.addCustomScenario(new ExecutionScenario(
                    List.of(actor("remove", 0), actor("remove", 5)),
                    List.of(List.of(actor("remove", 2)), List.of(rival)),
                    after,
                    null));
        }
        options.sequentialSpecification(Model.class).check(TreeLincheckTest.class);
    }

    @Test
    @Tag("model-checking")
    void randomScenariosAreLinearizable() {
        modelChecking()
                .iterations(Integer.getInteger("plait.seeds", 4))
                .invocationsPerIteration(INVOCATIONS)
                .threads(2)
                .actorsBefore(4)
                .actorsPerThread(2)
                .actorsAfter(2)
                .sequentialSpecification(Model.class)
                .check(TreeLincheckTest.class);
    }

    @Test
    void realThreadsAreLinearizable() {
        new StressOptions()
                .iterations(Integer.getInteger("plait.seeds", 5))
                .invocationsPerIteration(100)
                .threads(2)
                .actorsPerThread(6)
                .sequentialSpecification(Model.class)
                .check(TreeLincheckTest.class);
    }

    /** Lincheck only logs a failure to instrument a class, and then finds nothing. */
    @Test
    @Tag("model-checking")
    void aScanThatIsNotValidatedIsCaught() {
        List<Actor> writes = List.of(actor("remove", 2), actor("remove", 4));
        ModelCheckingOptions options = modelChecking()
                .iterations(0)
                .invocationsPerIteration(INVOCATIONS)
                .addCustomScenario(new ExecutionScenario(
                        List.of(), List.of(writes, List.of(actor("plainScan", 2))), List.of(), null))
                .sequentialSpecification(Model.class);
        assertThatThrownBy(() -> options.check(TreeLincheckTest.class))
                .hasMessageContaining("Invalid execution results");
    }

    public int plainScan(int low) {
        return scan(low, false, Witness.NONE);
    }

    private int scan(int low, boolean reverse, Witness witness) {
        Cursor<TreeTest.Entry> cursor = tree.cursor(ENTRIES[low], ENTRIES[Math.min(12, low + 4)], reverse, witness);
        int digest = 0;
        for (TreeTest.Entry entry = cursor.next(); entry != null; entry = cursor.next()) {
            digest = 16 * digest + entry.number + 1;
        }
        return digest;
    }

    /** Spends no interleavings within what is immutable or has no effect, nor between the reads of one search. */
    private static ModelCheckingOptions modelChecking() {
        return new ModelCheckingOptions()
                .addGuarantee(forClasses(Key.class.getName()).allMethods().ignore())
                .addGuarantee(forClasses(Node.class.getName())
                        .methods("touch", "touchEntries")
                        .ignore())
                .addGuarantee(forClasses(Node.class.getName()).methods("search").treatAsAtomic());
    }

    private static Actor actor(String operation, Object... arguments) {
        return new Actor(
                Arrays.stream(TreeLincheckTest.class.getMethods())
                        .filter(method -> method.getName().equals(operation))
                        .findFirst()
                        .orElseThrow(),
                List.of(arguments));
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

        public int plainScan(int low) {
            return validatedScan(low, false);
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
