/** NBD and the native protocol. */
@NullMarked
package dev.plait.block.internal.net;

import org.jspecify.annotations.NullMarked;
