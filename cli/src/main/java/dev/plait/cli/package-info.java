/** The {@code plait} command. */
@NullMarked
package dev.plait.cli;

import org.jspecify.annotations.NullMarked;
