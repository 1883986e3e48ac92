/** The index, the chunks and their collection. */
@NullMarked
package dev.plait.blob.internal;

import org.jspecify.annotations.NullMarked;
