/** Loops on real threads. */
@NullMarked
package dev.plait.protocol.internal.thread;

import org.jspecify.annotations.NullMarked;
