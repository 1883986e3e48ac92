/** Runs a shared class through random calls, on the runtime's own playback and without a store. */
@NullMarked
package dev.plait.testkit.internal.check;

import org.jspecify.annotations.NullMarked;
