package dev.plait.objects.internal;

import dev.plait.objects.internal.lease.Claims;
import dev.plait.objects.internal.state.Blocks;
import dev.plait.objects.internal.state.CounterState;
import dev.plait.objects.internal.state.InnerNode;
import dev.plait.objects.internal.state.LeafNode;
import dev.plait.objects.internal.state.Sequence;
import dev.plait.objects.internal.state.TreeRoot;
import java.util.List;

/** What a server has to know to run the collections as remote views. */
public final class BuiltIns {
    private BuiltIns() {}

    public static List<Class<?>> classes() {
        return List.of(
                TreeRoot.OfMap.class,
                TreeRoot.OfSortedMap.class,
                TreeRoot.OfSet.class,
                TreeRoot.OfRangeMap.class,
                InnerNode.class,
                LeafNode.class,
                Sequence.OfList.class,
                Sequence.OfQueue.class,
                CounterState.class,
                Blocks.class,
                Claims.OfLock.class,
                Claims.OfSemaphore.class,
                Claims.OfElection.class);
    }
}
