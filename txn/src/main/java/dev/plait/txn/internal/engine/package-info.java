/** Transactions, epochs and snapshots, as in Silo (Tu and others, SOSP 2013). Nothing here knows the log. */
@NullMarked
package dev.plait.txn.internal.engine;

import org.jspecify.annotations.NullMarked;
