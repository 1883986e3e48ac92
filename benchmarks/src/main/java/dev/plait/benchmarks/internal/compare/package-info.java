/** The same work on Plait and on other stores. */
@NullMarked
package dev.plait.benchmarks.internal.compare;

import org.jspecify.annotations.NullMarked;
