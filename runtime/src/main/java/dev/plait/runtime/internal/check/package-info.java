/** Finds the methods of a shared class, and the mistakes in it, from its declarations and bytecode. */
@NullMarked
package dev.plait.runtime.internal.check;

import org.jspecify.annotations.NullMarked;
