/** Connections, from accept to close, and what they share. */
@NullMarked
package dev.plait.proxy.internal;

import org.jspecify.annotations.NullMarked;
