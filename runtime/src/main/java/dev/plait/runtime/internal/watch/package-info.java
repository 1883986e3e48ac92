/** Delivers what the log pushes to an application's listeners. */
@NullMarked
package dev.plait.runtime.internal.watch;

import org.jspecify.annotations.NullMarked;
