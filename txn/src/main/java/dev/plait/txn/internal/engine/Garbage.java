package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.tree.Tree;

/** A cell that is deleted or has older versions. */
public record Garbage(Tree<Cell> tree, Cell cell) {}
