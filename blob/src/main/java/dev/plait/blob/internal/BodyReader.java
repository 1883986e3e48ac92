package dev.plait.blob.internal;

import dev.plait.blob.internal.Index.Span;
import dev.plait.blob.internal.Row.Loose;
import dev.plait.blob.internal.Row.Piece;
import dev.plait.blob.internal.Row.Stage;
import dev.plait.codec.JpegCodec;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.NamedSnapshots;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.TrimmedException;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import lombok.extern.slf4j.Slf4j;

/**
 * Reads a range of one body, a chunk at a time, for one thread at a time. A body never changes, so this gives the right
 * bytes or fails. It holds nothing in the store: while it is being read it only puts off the collection of a retired body.
 */
@Slf4j
public final class BodyReader {
    private static final int TOUCHES_PER_RETENTION = 4;
    private static final long SHORTEST_TOUCH_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Index index;
    private final Chunks chunks;
    private final JpegCodec codec;
    private final String name;
    private final String body;
    private final long end;

    private long position;
    private byte[] decoded = new byte[0];
    private long decodedStart;
    private long touchNanos = SHORTEST_TOUCH_NANOS;
    private long touchedNanos = System.nanoTime();
    /** The named snapshot that last had the body, or 0. */
    private long snapshot;

    public BodyReader(Index index, Chunks chunks, JpegCodec codec, String name, String body, long start, long end) {
        this.index = index;
        this.chunks = chunks;
        this.codec = codec;
        this.name = name;
        this.body = body;
        this.position = start;
        this.end = end;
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
        Span span = inPresent()
                .or(this::inThreadsSnapshot)
                .or(this::inNamedSnapshot)
                .orElseThrow(this::collected);
        Piece piece = span.piece();
        decoded = new byte[0];
        byte[] compressed = chunks.read(span.copy(), piece.compressedLength());
        if (compressed == null && inPresent().equals(Optional.of(span))) {
            throw new StorageException("Stream '" + span.copy().stream() + "' has been trimmed, though blob '" + name
                    + "' needs it. " + Chunks.REMEDY);
        } else if (compressed == null) {
            throw collected();
        }
        byte[] original = codec.decompress(compressed, piece.length());
        if (original.length != piece.length()) {
            throw new StorageException("A chunk of blob '" + name + "' has the wrong length. " + Chunks.REMEDY);
        }
        decoded = original;
        decodedStart = span.start();
    }

    private Optional<Span> inPresent() {
        return index.plait.collectionSupport().outsideTransaction(this::lookUp);
    }

    private Optional<Span> inThreadsSnapshot() {
        return index.plait.collectionSupport().currentTransaction() == null ? Optional.empty() : lookUp();
    }

    /** A stream may outlive the call of {@code snapshotAt} that opened it. */
    private Optional<Span> inNamedSnapshot() {
        List<Long> addresses = index.plait.snapshots().list().stream()
                .map(NamedSnapshots.Snapshot::address)
                .sorted(Comparator.comparing(address -> address != snapshot))
                .toList();
        for (long address : addresses) {
            Optional<Span> span = unlessGone(() -> index.at(address, then -> then.spanOf(body, position)));
            if (span.isPresent()) {
                snapshot = address;
                return span;
            }
        }
        return Optional.empty();
    }

    private Optional<Span> lookUp() {
        return unlessGone(() -> index.spanOf(body, position));
    }

    private static Optional<Span> unlessGone(Supplier<Optional<Span>> search) {
        try {
            return search.get();
        } catch (NoSuchObjectException | TrimmedException e) {
            return Optional.empty();
        }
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
            Duration retention = plait.collectionSupport().outsideTransaction(() -> {
                plait.transact(this::touch);
                return index.retention();
            });
            touchNanos = Math.max(retention.toNanos() / TOUCHES_PER_RETENTION, SHORTEST_TOUCH_NANOS);
        } catch (PlaitException e) {
            // As on a full disk. The chunks are most likely still there.
            log.debug("Could not put off the collection of '{}'", name, e);
        }
    }

    private void touch() {
        Loose loose = index.loose(body);
        if (loose != null && loose.stage() == Stage.RETIRED) {
            index.setLoose(body, new Loose(Stage.RETIRED, 0, 0, CallContext.now()));
        }
    }
}
