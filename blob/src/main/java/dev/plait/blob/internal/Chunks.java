package dev.plait.blob.internal;

import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.Log;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.StreamItem;
import dev.plait.runtime.TrimmedException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * One client's way to the chunks' bytes. Thread-safe.
 *
 * <p>A small write waits for whatever is ahead of it on the wire and in the journal. So a chunk goes in parts, all of a
 * client's uploads together have one part's worth in flight, and while others write they rest as long as they work.
 */
@Slf4j
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class Chunks {
    static final int PART_BYTES = 256 << 10;
    static final String INTERRUPTED = "The upload was interrupted, and no blob has appeared.";
    static final String REMEDY = "Put the file again, or restore the store from a backup.";

    private static final long MAX_REST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int PARTS_PER_READ = 64;

    private final Log store;
    private final Semaphore window = new Semaphore(PART_BYTES, true);
    private final AtomicLong lastAddress = new AtomicLong();

    public static Chunks of(Plait plait) {
        return plait.collectionSupport().attachment(Chunks.class, () -> new Chunks(plait.log()));
    }

    void write(ChunkId chunk, byte[] compressed) {
        try {
            for (int from = 0; from < compressed.length; from += PART_BYTES) {
                append(chunk, Arrays.copyOfRange(compressed, from, Math.min(compressed.length, from + PART_BYTES)));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedCallException(INTERRUPTED);
        }
    }

    private void append(ChunkId chunk, byte[] part) throws InterruptedException {
        window.acquire(part.length);
        try {
            long start = System.nanoTime();
            long address = store.append(chunk.stream(), part);
            boolean othersWrite = address > lastAddress.getAndAccumulate(address, Math::max) + 1;
            if (othersWrite && part.length == PART_BYTES) {
                LockSupport.parkNanos(Math.min(System.nanoTime() - start, MAX_REST_NANOS));
            }
        } finally {
            window.release(part.length);
        }
    }

    /** Returns the compressed bytes, or null if they have been collected. */
    byte @Nullable [] read(ChunkId chunk, int length) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(length);
        try {
            for (long after = 0; bytes.size() < length; ) {
                List<StreamItem> parts = store.read(chunk.stream(), after, PARTS_PER_READ);
                if (parts.isEmpty()) {
                    break;
                }
                parts.forEach(part -> bytes.writeBytes(part.data()));
                after = parts.get(parts.size() - 1).address();
            }
        } catch (TrimmedException e) {
            return null;
        }
        byte[] compressed = bytes.toByteArray();
        if (!ChunkId.hashOf(compressed).equals(chunk.hash())) {
            throw new StorageException(
                    "The chunk in stream '" + chunk.stream() + "' is not what was written there. " + REMEDY);
        }
        return compressed;
    }

    /** Whether the copy can be read, and is right. */
    boolean isSound(ChunkId chunk, int length) {
        try {
            return read(chunk, length) != null;
        } catch (StorageException e) {
            log.warn("An upload replaces a damaged chunk: {}", e.getMessage());
            return false;
        }
    }

    boolean wasWritten(ChunkId chunk) {
        return store.tail(chunk.stream()) > 0;
    }

    /** Frees a copy that nothing can need. */
    void trim(ChunkId chunk) {
        long tail = store.tail(chunk.stream());
        if (tail > 0) {
            store.trim(chunk.stream(), tail);
        }
    }

    /** The next streams that may be chunks'; empty at the end. */
    public List<String> streamsAfter(String stream, int limit) {
        return store.streams(ChunkId.PREFIX, stream, limit);
    }
}
