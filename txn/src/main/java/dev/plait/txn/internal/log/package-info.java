/** Redo, checkpoints, replay and ownership, on Plait's log. */
@NullMarked
package dev.plait.txn.internal.log;

import org.jspecify.annotations.NullMarked;
