/** Small programs that show how Plait is used. Each takes a store's URL, and uses {@code mem:} without one. */
@NullMarked
package dev.plait.examples;

import org.jspecify.annotations.NullMarked;
