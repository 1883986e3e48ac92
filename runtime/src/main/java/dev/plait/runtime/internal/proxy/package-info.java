/** Generates the subclass that stands in for a shared object. */
@NullMarked
package dev.plait.runtime.internal.proxy;

import org.jspecify.annotations.NullMarked;
