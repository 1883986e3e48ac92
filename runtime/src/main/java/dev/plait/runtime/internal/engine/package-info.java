/** Assembles a client, and routes each call on a proxy to a view, a transaction or the log. */
@NullMarked
package dev.plait.runtime.internal.engine;

import org.jspecify.annotations.NullMarked;
