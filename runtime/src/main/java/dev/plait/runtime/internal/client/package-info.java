/** The log client: a state machine on its own loop, and the thread-safe way into it. */
@NullMarked
package dev.plait.runtime.internal.client;

import org.jspecify.annotations.NullMarked;
