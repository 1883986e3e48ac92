/** The only ways in which a state machine reaches time, other threads and the network. */
@NullMarked
package dev.plait.protocol.internal.seam;

import org.jspecify.annotations.NullMarked;
