/** What a client and a node use when they share a process. */
@NullMarked
package dev.plait.protocol.internal.local;

import org.jspecify.annotations.NullMarked;
