/** The concurrent B+-tree. */
@NullMarked
package dev.plait.txn.internal.tree;

import org.jspecify.annotations.NullMarked;
