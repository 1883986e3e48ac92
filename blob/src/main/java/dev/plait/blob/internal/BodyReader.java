package dev.plait.blob.internal;

import dev.plait.blob.internal.Row.Loose;
import dev.plait.blob.internal.Row.Piece;
import dev.plait.blob.internal.Row.Stage;
import dev.plait.codec.JpegCodec;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import lombok.extern.slf4j.Slf4j;

/**
 * Reads a range of one body, a chunk at a time, for one thread at a time. A body never changes, so this gives the right
 * bytes or fails. It holds nothing in the store: while it is being read it only puts off the collection of a retired body.
 */
@Slf4j
public final class BodyReader {
    private static final int PIECES_PER_PAGE = 256;
    private static final int TOUCHES_PER_RETENTION = 4;

    private final Index index;
    private final Chunks chunks;
    private final JpegCodec codec;
    private final String name;
    private final String body;
    private final long end;

    private long position;
    private NavigableMap<Long, Piece> pieces = new TreeMap<>();
    private byte[] decoded = new byte[0];
    private long decodedStart;
    private final long touchNanos;
    private long touchedNanos = System.nanoTime();

    public BodyReader(Index index, Chunks chunks, JpegCodec codec, String name, String body, long start, long end) {
        this.index = index;
        this.chunks = chunks;
        this.codec = codec;
        this.name = name;
        this.body = body;
        this.position = start;
        this.end = end;
        Duration retention = index.plait.collectionSupport().outsideTransaction(index::retention);
        touchNanos = Math.max(retention.toNanos(), TimeUnit.SECONDS.toNanos(1)) / TOUCHES_PER_RETENTION;
        if (start < end) {
            // Here the thread is still in the snapshot, if any, in which it found the name.
            loadPieces();
        }
    }

    /** Like {@link InputStream#read(byte[], int, int)}, for a length above 0. */
    public int read(byte[] to, int offset, int length) throws IOException {
        if (position == end) {
            return -1;
        }
        keepFromCollector();
        if (position >= decodedStart + decoded.length) {
            decodeNext();
        }
        int from = (int) (position - decodedStart);
        int count = (int) Math.min(Math.min(length, decoded.length - from), end - position);
        System.arraycopy(decoded, from, to, offset, count);
        position += count;
        return count;
    }

    public long skip(long count) {
        long skipped = Math.max(0, Math.min(count, end - position));
        position += skipped;
        return skipped;
    }

    private void decodeNext() throws IOException {
        if (pieces.higherKey(position) == null) {
            loadPieces();
        }
        Map.Entry<Long, Piece> next = pieces.higherEntry(position);
        if (next == null || next.getKey() - next.getValue().length() > position) {
            throw collected();
        }
        Piece piece = next.getValue();
        decoded = new byte[0];
        byte[] compressed = chunks.read(piece.chunk(), piece.compressedLength());
        if (compressed == null) {
            throw collected();
        }
        byte[] original = codec.decompress(compressed, piece.length());
        if (original.length != piece.length()) {
            throw new StorageException(
                    "A chunk of blob '" + name + "' has the wrong length. Restore the store from a backup.");
        }
        decoded = original;
        decodedStart = next.getKey() - piece.length();
    }

    private void loadPieces() {
        // Two neighbouring chunks hold more than one full one.
        long most = 2 * ((end - position) / JpegCodec.MAX_CHUNK_BYTES) + 3;
        pieces = index.piecesAfter(body, position, (int) Math.min(most, PIECES_PER_PAGE));
    }

    private PlaitException collected() {
        return new PlaitException("This version of blob '" + name + "' was deleted, replaced or rolled back, and its"
                + " chunks have been collected. Get the blob again, or raise the blobs' retention.");
    }

    private void keepFromCollector() {
        if (System.nanoTime() - touchedNanos < touchNanos) {
            return;
        }
        touchedNanos = System.nanoTime();
        Plait plait = index.plait;
        try {
            var unused = plait.collectionSupport().outsideTransaction(() -> plait.transact(this::touch));
        } catch (PlaitException e) {
            // As on a full disk. The chunks are most likely still there.
            log.debug("Could not put off the collection of '{}'", name, e);
        }
    }

    private boolean touch() {
        Loose loose = index.loose(body);
        boolean retired = loose != null && loose.stage() == Stage.RETIRED;
        if (retired) {
            index.setLoose(body, new Loose(Stage.RETIRED, 0, 0, CallContext.now()));
        }
        return retired;
    }
}
