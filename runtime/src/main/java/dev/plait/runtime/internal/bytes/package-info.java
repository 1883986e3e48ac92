/** Bytes that a view may leave in the log. */
@NullMarked
package dev.plait.runtime.internal.bytes;

import org.jspecify.annotations.NullMarked;
