/** The seam between the store and the bytes of one directory. */
@NullMarked
package dev.plait.logunit.internal.disk;

import org.jspecify.annotations.NullMarked;
