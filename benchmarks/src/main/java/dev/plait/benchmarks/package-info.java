/** The {@code plait-bench} command. */
@NullMarked
package dev.plait.benchmarks;

import org.jspecify.annotations.NullMarked;
