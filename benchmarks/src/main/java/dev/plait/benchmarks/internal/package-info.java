/** The benchmarks, and what they share. */
@NullMarked
package dev.plait.benchmarks.internal;

import org.jspecify.annotations.NullMarked;
