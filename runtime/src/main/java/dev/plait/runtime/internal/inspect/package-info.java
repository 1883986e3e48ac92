/** Reads what the log says of objects, without their classes. */
@NullMarked
package dev.plait.runtime.internal.inspect;

import org.jspecify.annotations.NullMarked;
