/** Stores and copies values, keys and the state of shared objects, led by their declared types. */
@NullMarked
package dev.plait.runtime.internal.codec;

import org.jspecify.annotations.NullMarked;
