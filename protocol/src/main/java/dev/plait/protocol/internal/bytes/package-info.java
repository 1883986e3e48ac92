/** The primitives from which every Plait format is built. */
@NullMarked
package dev.plait.protocol.internal.bytes;

import org.jspecify.annotations.NullMarked;
