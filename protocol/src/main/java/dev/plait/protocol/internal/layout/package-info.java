/** Who does what in each epoch. */
@NullMarked
package dev.plait.protocol.internal.layout;

import org.jspecify.annotations.NullMarked;
