/** The bytes on a socket. */
@NullMarked
package dev.plait.protocol.internal.wire;

import org.jspecify.annotations.NullMarked;
