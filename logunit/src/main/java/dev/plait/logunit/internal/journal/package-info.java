/** The journal: checksummed frames in preallocated, recycled segments. */
@NullMarked
package dev.plait.logunit.internal.journal;

import org.jspecify.annotations.NullMarked;
