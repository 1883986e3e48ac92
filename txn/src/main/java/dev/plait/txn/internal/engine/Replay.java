package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.tree.Finger;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Lookups;
import dev.plait.txn.internal.tree.Tree;
import dev.plait.txn.internal.tree.Witness;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import lombok.RequiredArgsConstructor;

/**
 * Applies one chunk of {@link Redo}, on one thread.
 *
 * <p>Its cost is that of finding each key. Keys that lie far apart are looked up side by side, so that their cache misses
 * overlap. A key that is near the one before it in its tree, as all of a checkpoint's are, goes to that one's leaf.
 */
@RequiredArgsConstructor
public final class Replay {
    private static final int GROUP = 4 * Lookups.MAX;
    private static final int TRAILS = 32;

    /** Where the last write to a tree went. */
    private static final class Trail {
        final Finger finger = new Finger();
        Key last = Key.EMPTY;
    }

    /** @param lookup its position among the lookups, or -1 */
    private record Write(Tree<Cell> tree, Finger finger, Key key, int lookup, long tid, int offset, int length) {}

    private final IntFunction<Shelf> shelves;
    private final long[] pins;
    /** Gets what there is to reclaim. */
    private final List<Garbage> garbage;

    private final Lookups<Cell> lookups = new Lookups<>();
    private final Write[] writes = new Write[GROUP];
    /** Trees that share one only lose time. */
    private final Trail[] trails = Stream.generate(Trail::new).limit(TRAILS).toArray(Trail[]::new);

    private long tid;

    public void apply(Input in, long epoch) {
        tid = Tids.of(epoch, 0);
        while (in.remaining() > 0) {
            int count = readGroup(in, epoch);
            lookups.run(Witness.NONE);
            for (int i = 0; i < count; i++) {
                install(writes[i], in.array());
            }
        }
    }

    private int readGroup(Input in, long epoch) {
        int count = 0;
        for (int far = 0; far < Lookups.MAX && count < GROUP && in.remaining() > 0; ) {
            int id = in.getCount();
            if (id == 0) {
                tid = Tids.of(epoch, Objects.checkIndex(in.getCount(), Tids.MAX_SEQUENCE + 1));
                continue;
            }
            Tree<Cell> tree = shelves.apply(id).tree();
            Trail trail = trails[id % TRAILS];
            Key key = in.getKey(in.getCount());
            int length = in.getCount() - 1;
            boolean near = key.isNear(trail.last);
            trail.last = key;
            if (!near) {
                lookups.add(tree, key);
            }
            writes[count++] =
                    new Write(tree, trail.finger, key, near ? -1 : far++, tid, in.skip(Math.max(0, length)), length);
        }
        return count;
    }

    private void install(Write write, byte[] source) {
        // No cell leaves its tree during a replay.
        Cell found = write.lookup < 0 ? null : lookups.found(write.lookup);
        Cell cell = found != null ? found : write.tree.getOrAdd(write.key, Cell::new, Witness.NONE, write.finger);
        if (cell.installIfNewer(write.tid, source, write.offset, write.length, pins)) {
            garbage.add(new Garbage(write.tree, cell));
        }
    }
}
