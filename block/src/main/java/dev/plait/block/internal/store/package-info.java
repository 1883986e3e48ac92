/** Volumes on a device or in the log. It reaches time and storage only through seams. */
@NullMarked
package dev.plait.block.internal.store;

import org.jspecify.annotations.NullMarked;
