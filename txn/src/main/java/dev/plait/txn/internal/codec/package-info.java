/** Rows and keys as bytes. */
@NullMarked
package dev.plait.txn.internal.codec;

import org.jspecify.annotations.NullMarked;
