package dev.plait.txn.internal.tree;

import org.jspecify.annotations.Nullable;

/**
 * One thread's memory of the leaf where it last added to a tree, which spares a run of neighbouring keys their descents. A
 * leaf loses no part of its range while it keeps its version, so until then all that lies between the two heads belongs to it.
 */
public final class Finger {
    @Nullable
    Tree<?> tree;

    @Nullable
    Node leaf;

    long version;
    long headBelow;
    long headAbove;
}
