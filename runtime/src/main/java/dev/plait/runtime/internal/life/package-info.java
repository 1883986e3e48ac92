/** What can be known and done about objects without their classes: existence, checkpoints, trimming, snapshots. */
@NullMarked
package dev.plait.runtime.internal.life;

import org.jspecify.annotations.NullMarked;
