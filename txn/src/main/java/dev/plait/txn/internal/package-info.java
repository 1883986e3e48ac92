/** Assembles a database from the engine and its log. */
@NullMarked
package dev.plait.txn.internal;

import org.jspecify.annotations.NullMarked;
