/** Copies a running store, as one of its clients, into backup files or a mirror, and makes new stores of those. */
@NullMarked
package dev.plait.server.internal.backup;

import org.jspecify.annotations.NullMarked;
