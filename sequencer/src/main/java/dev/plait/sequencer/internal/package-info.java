/** The sequencer: addresses, conflict checks and the committed mark. It has no disk, and starts each epoch empty. */
@NullMarked
package dev.plait.sequencer.internal;

import org.jspecify.annotations.NullMarked;
