/** A log unit's entries on disk. */
@NullMarked
package dev.plait.logunit.internal.store;

import org.jspecify.annotations.NullMarked;
