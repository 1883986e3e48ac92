/** Large collections, remote views and checkpoints, each measured against a server of its own. */
@NullMarked
package dev.plait.benchmarks.internal.objects;

import org.jspecify.annotations.NullMarked;
