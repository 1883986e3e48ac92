/** Retries, the health probe and the meters. */
@NullMarked
package dev.plait.spring.internal;

import org.jspecify.annotations.NullMarked;
