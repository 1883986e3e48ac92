package dev.plait.codec.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * The part of an input that is being compressed. It lies outside the heap, because a JPEG has to be seen whole. One
 * thread fills and advances it; in between, any may read and encode.
 */
final class Window implements AutoCloseable {
    private static final byte[] START_OF_IMAGE = {(byte) 0xff, (byte) 0xd8, (byte) 0xff};

    private final InputStream in;
    private final byte[] transfer = new byte[64 << 10];
    private final long handle = NativeJpeg.open();
    private int size;
    private int searched;
    private boolean ended;

    Window(InputStream in) throws IOException {
        this.in = in;
    }

    /** Drops what the last search covered, and reads on. False at the end of the input. */
    boolean advance() throws IOException {
        NativeJpeg.advance(handle);
        size -= searched;
        searched = 0;
        fill(StoredRecord.MAX_LITERAL_BYTES);
        if (Arrays.equals(read(0, Math.min(size, START_OF_IMAGE.length)), START_OF_IMAGE)) {
            fill(StoredRecord.MAX_PIECE_BYTES);
        }
        return size > 0;
    }

    /** The start and end of each piece of a JPEG, in order, and then the end of what was searched. */
    int[] search(int longestPiece) throws IOException {
        int[] bounds = NativeJpeg.search(handle, longestPiece, !ended);
        searched = bounds[bounds.length - 1];
        return bounds;
    }

    byte[] read(int start, int end) throws IOException {
        return NativeJpeg.read(handle, start, end - start);
    }

    /** All that it takes to write a piece again, but for its coefficients. */
    byte[] describe(int piece) throws IOException {
        return NativeJpeg.describe(handle, piece);
    }

    /** A piece's coefficients. It may be called once for each. */
    byte[] encode(int piece, Settings settings) throws IOException {
        return NativeJpeg.encode(handle, piece, settings.best(), settings.portable(), settings.threads());
    }

    private void fill(int target) throws IOException {
        while (!ended && size < target) {
            int wanted = Math.min(transfer.length, target - size);
            int count = in.readNBytes(transfer, 0, wanted);
            NativeJpeg.append(handle, transfer, count);
            size += count;
            ended = count < wanted;
        }
    }

    @Override
    public void close() {
        NativeJpeg.close(handle);
    }
}
