/** Optimistic transactions: reads at one snapshot, buffered writes, and one conditional append. */
@NullMarked
package dev.plait.runtime.internal.txn;

import org.jspecify.annotations.NullMarked;
