/** Byte-exact recompression of JPEG files. Start at {@link dev.plait.codec.JpegCodec}. */
@NullMarked
package dev.plait.codec;

import org.jspecify.annotations.NullMarked;
