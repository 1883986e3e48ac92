package dev.plait.codec.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** Lets the methods on buffers run through those on streams. */
public final class BufferStreams {
    private BufferStreams() {}

    public static InputStream reading(ByteBuffer buffer) {
        return new InputStream() {
            @Override
            public int read() {
                return buffer.hasRemaining() ? buffer.get() & 0xff : -1;
            }

            @Override
            public int read(byte[] to, int offset, int length) {
                int count = Math.min(length, buffer.remaining());
                buffer.get(to, offset, count);
                return count == 0 && length > 0 ? -1 : count;
            }
        };
    }

    public static OutputStream limited(ByteArrayOutputStream out, int maxBytes) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value});
            }

            @Override
            public void write(byte[] from, int offset, int length) throws IOException {
                if ((long) out.size() + length > maxBytes) {
                    throw new IOException("The original is longer than " + maxBytes
                            + " bytes. Raise maxBytes, or decompress to a stream.");
                }
                out.write(from, offset, length);
            }
        };
    }
}
