/** The benchmark of block volumes. */
@NullMarked
package dev.plait.benchmarks.internal.block;

import org.jspecify.annotations.NullMarked;
