/** The commands. Results go to standard output, and everything else to standard error. */
@NullMarked
package dev.plait.cli.internal;

import org.jspecify.annotations.NullMarked;
