/** Devices, and the loops that use them. */
@NullMarked
package dev.plait.block.internal.device;

import org.jspecify.annotations.NullMarked;
