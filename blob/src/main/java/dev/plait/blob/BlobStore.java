package dev.plait.blob;

import static java.util.Objects.requireNonNull;

import dev.plait.blob.internal.BodyReader;
import dev.plait.blob.internal.BodyWriter;
import dev.plait.blob.internal.Chunks;
import dev.plait.blob.internal.Collector;
import dev.plait.blob.internal.Index;
import dev.plait.blob.internal.Janitor;
import dev.plait.blob.internal.Row.Named;
import dev.plait.codec.JpegCodec;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Named files of any size in a Plait store. Their content is cut into chunks, compressed, JPEGs by about a quarter, and
 * stored once however many blobs have it. Thread-safe.
 *
 * <pre>{@code
 * BlobStore blobs = BlobStore.open(plait);
 * try (Upload upload = blobs.upload(in)) {
 *   plait.transact(() -> {
 *     upload.publish("photos/42");
 *     owners.set("photos/42", "ada");
 *   });
 * }
 * }</pre>
 *
 * <p>Calls block and are linearizable. Unless they say otherwise they join the thread's transaction or snapshot, and conflict
 * by name. Streams that are passed in are read to their end, and not closed.
 */
public final class BlobStore {
    /** The object that holds the names. Rolling it back, or deleting it, does that to all the blobs. */
    public static final String OBJECT = Index.NAME;

    private static final Duration MAX_RETENTION = Duration.ofDays(36_500);

    private final Plait plait;
    private final JpegCodec codec;
    private final Index index;
    private final Chunks chunks;
    private final Collector collector;

    private BlobStore(Plait plait, JpegCodec codec) {
        this.plait = plait;
        this.codec = requireNonNull(codec, "codec");
        index = Index.open(plait);
        chunks = Chunks.of(plait);
        collector = new Collector(plait, index, chunks);
        Janitor.start(plait, collector);
    }

    /** Returns the store's blobs. From then on the client runs {@link #collectDue} each minute, until it closes. */
    public static BlobStore open(Plait plait) {
        return open(plait, JpegCodec.create());
    }

    /** The same, with a codec of another level or number of threads. */
    public static BlobStore open(Plait plait, JpegCodec codec) {
        return new BlobStore(plait, codec);
    }

    /** Whether anything of blobs is in the store. Unlike {@link #open}, this never writes. */
    public static boolean exists(Plait plait) {
        return plait.describe(OBJECT).isPresent()
                || !Chunks.of(plait).streamsAfter("", 1).isEmpty();
    }

    public BlobInfo put(String name, InputStream content) throws IOException {
        return put(name, content, Map.of());
    }

    /** Uploads and publishes: the blob appears whole, in place of any other, or not at all. Not for a transaction. */
    public BlobInfo put(String name, InputStream content, Map<String, String> metadata) throws IOException {
        Checks.name(name);
        Map<String, String> checked = Checks.metadata(metadata);
        try (Upload upload = upload(content)) {
            return upload.publish(name, checked);
        }
    }

    /** Stores content, to be given a name later. Call it before the transaction that does so. */
    public Upload upload(InputStream content) throws IOException {
        requireNonNull(content, "content");
        requireNoTransaction("A transaction may run many times, so it cannot upload. Call upload before it, and publish"
                + " the result in it.");
        BodyWriter writer = new BodyWriter(plait, index, chunks, collector);
        return new Upload(writer, writer.write(content, codec));
    }

    /**
     * Reads a whole blob.
     *
     * @throws NoSuchBlobException if there is none
     */
    public BlobStream get(String name) {
        return get(name, 0, Long.MAX_VALUE);
    }

    /**
     * Reads at most {@code length} bytes from an offset, which may be anything up to the blob's size. Only the chunks that
     * hold them are fetched.
     *
     * @throws NoSuchBlobException if there is none
     */
    public BlobStream get(String name, long offset, long length) {
        if (offset < 0 || length < 0) {
            throw new PlaitException(
                    "A range's offset and length cannot be negative, and these are " + offset + " and " + length + ".");
        }
        Named named = existing(name);
        long size = named.content().size();
        if (offset > size) {
            throw new PlaitException(
                    "Blob '" + name + "' has " + size + " bytes, so offset " + offset + " is past its end.");
        }
        long end = offset + Math.min(length, size - offset);
        return new BlobStream(
                named.info(name),
                new BodyReader(index, chunks, codec, name, named.content().body(), offset, end));
    }

    public Optional<BlobInfo> info(String name) {
        return Optional.ofNullable(index.named(Checks.name(name))).map(named -> named.info(name));
    }

    /** The blobs whose names begin with the prefix, in the order of their names, on one snapshot. It fetches as it goes. */
    public Stream<BlobInfo> list(String prefix) {
        return list(prefix, "");
    }

    /** The same, from after a name. */
    public Stream<BlobInfo> list(String prefix, String after) {
        return index.list(requireNonNull(prefix, "prefix"), requireNonNull(after, "after"));
    }

    /**
     * Replaces all of a blob's metadata, and leaves its content and time.
     *
     * @throws NoSuchBlobException if there is none
     */
    public void setMetadata(String name, Map<String, String> metadata) {
        Map<String, String> checked = Checks.metadata(metadata);
        plait.transact(() -> {
            Named named = existing(name);
            index.setNamed(name, new Named(named.content(), named.time(), checked));
        });
    }

    /** Returns whether it existed. This is one small write, and works on a full disk. The space comes back later. */
    public boolean delete(String name) {
        return index.delete(Checks.name(name));
    }

    /**
     * How long the content of a deleted or replaced blob, or of an upload whose client is gone, is kept after its last use.
     * It is 10 minutes unless it has been set.
     */
    public Duration retention() {
        return index.retention();
    }

    /** Sets that for all clients, and for what has been deleted already. It works on a full disk. */
    public void setRetention(Duration retention) {
        if (retention.isNegative() || retention.compareTo(MAX_RETENTION) > 0) {
            throw new PlaitException("The retention must be from 0 to 100 years, and " + retention + " is not.");
        }
        index.setRetention(retention);
    }

    /**
     * Frees every chunk that is past the retention and in no named snapshot, and returns their number. It looks at all
     * chunks, works on a full disk, and is not for a transaction.
     */
    public long collect() {
        return collect(true);
    }

    /** Like {@link #collect}, but looks only at deleted blobs and uploads, unless nobody has done more for an hour. */
    public long collectDue() {
        return collect(false);
    }

    private long collect(boolean sweep) {
        requireNoTransaction("Collecting cannot be undone, so it cannot be part of a transaction. Call it outside.");
        return collector.collect(sweep);
    }

    private Named existing(String name) {
        Named named = index.named(Checks.name(name));
        if (named == null) {
            throw new NoSuchBlobException(name);
        }
        return named;
    }

    private void requireNoTransaction(String otherwise) {
        if (plait.collectionSupport().currentTransaction() != null) {
            throw new PlaitException(otherwise);
        }
    }
}
