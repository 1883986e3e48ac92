/** The microbenchmarks. */
@NullMarked
package dev.plait.benchmarks.internal.micro;

import org.jspecify.annotations.NullMarked;
