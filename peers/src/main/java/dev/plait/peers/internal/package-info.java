/** How the other stores are started and called. */
@NullMarked
package dev.plait.peers.internal;

import org.jspecify.annotations.NullMarked;
