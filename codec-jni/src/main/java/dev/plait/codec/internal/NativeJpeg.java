package dev.plait.codec.internal;

import java.io.IOException;

/** The methods of jni/jpeg.cpp. {@link Window} owns the handles, and says what their methods do. */
final class NativeJpeg {
    private NativeJpeg() {}

    static native long open() throws IOException;

    static native void close(long window);

    static native void append(long window, byte[] bytes, int length) throws IOException;

    static native byte[] read(long window, int offset, int length) throws IOException;

    static native int[] search(long window, int longestPiece, boolean moreFollows) throws IOException;

    static native void advance(long window);

    static native byte[] describe(long window, int piece) throws IOException;

    static native byte[] encode(long window, int piece, boolean best, boolean portable, int threads) throws IOException;

    /** Gives the sink exactly {@code length} bytes, on this thread, or throws. Safe on any input. */
    static native void decode(
            byte[] description,
            byte[] payload,
            int length,
            boolean best,
            boolean portable,
            int threads,
            Sink<byte[]> sink)
            throws IOException;
}
