/** A node as a state machine: its roles, its connections and its epoch changes. */
@NullMarked
package dev.plait.server.internal.node;

import org.jspecify.annotations.NullMarked;
