/** The transport: links over TCP, on a Netty event loop. */
@NullMarked
package dev.plait.protocol.internal.netty;

import org.jspecify.annotations.NullMarked;
