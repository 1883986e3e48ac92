/** The {@code .plj} container and the bridge to the native library. */
@NullMarked
package dev.plait.codec.internal;

import org.jspecify.annotations.NullMarked;
