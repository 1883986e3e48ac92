/** The JUnit extension. */
@NullMarked
package dev.plait.testkit.internal;

import org.jspecify.annotations.NullMarked;
