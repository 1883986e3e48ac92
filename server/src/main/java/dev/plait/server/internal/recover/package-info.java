/** Builds a new store from what is left of a cluster that cannot go on by itself. */
@NullMarked
package dev.plait.server.internal.recover;

import org.jspecify.annotations.NullMarked;
