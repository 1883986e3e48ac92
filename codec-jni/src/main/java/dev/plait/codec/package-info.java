/** Byte-exact recompression of JPEG files ({@link dev.plait.codec.JpegCodec}), and RSA on a GPU ({@link dev.plait.codec.BatchedRsa}). */
@NullMarked
package dev.plait.codec;

import org.jspecify.annotations.NullMarked;
