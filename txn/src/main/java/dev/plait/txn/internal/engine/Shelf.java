package dev.plait.txn.internal.engine;

import dev.plait.txn.internal.tree.Tree;

/** A table's or index's tree, with the number by which the log knows it. */
public record Shelf(int id, Tree<Cell> tree) {
    public Shelf(int id) {
        this(id, new Tree<>());
    }
}
