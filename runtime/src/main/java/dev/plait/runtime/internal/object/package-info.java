/** What a shared object's entries hold, and how they are applied to its state. */
@NullMarked
package dev.plait.runtime.internal.object;

import org.jspecify.annotations.NullMarked;
