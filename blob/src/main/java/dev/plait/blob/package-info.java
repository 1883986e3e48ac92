/** Large files in the log: chunked, compressed and deduplicated. */
@NullMarked
package dev.plait.blob;

import org.jspecify.annotations.NullMarked;
