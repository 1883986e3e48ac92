/** A node's work on objects, off its loop: remote views, checkpoints and trimming. */
@NullMarked
package dev.plait.server.internal.host;

import org.jspecify.annotations.NullMarked;
