/** Isolation between volumes. */
@NullMarked
package dev.plait.block.internal.share;

import org.jspecify.annotations.NullMarked;
