package dev.plait.blob.internal;

import dev.plait.blob.BlobInfo;
import dev.plait.blob.internal.Row.Content;
import dev.plait.blob.internal.Row.Loose;
import dev.plait.blob.internal.Row.Piece;
import dev.plait.blob.internal.Row.Shared;
import dev.plait.blob.internal.Row.Stage;
import dev.plait.codec.JpegCodec;
import dev.plait.objects.Lease;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.UnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * One upload, for one thread at a time. Its {@link Loose} row is written before any chunk, and keeps those from the
 * collector. Each later transaction requires that row to be as this left it, so an upload that was collected or rolled back
 * meanwhile fails, and never publishes a body with a hole.
 */
@Slf4j
@RequiredArgsConstructor
public final class BodyWriter {
    private static final Duration LEASE = Duration.ofSeconds(30);

    private final Plait plait;
    private final Index index;
    private final Chunks chunks;
    private final Collector collector;
    private final String body = ChunkId.newBody();

    private @Nullable Lease lease;
    private long size;
    /** A copy that has been begun, and is not in the index. */
    private @Nullable ChunkId unfinished;

    private volatile boolean published;

    public Content write(InputStream in, JpegCodec codec) throws IOException {
        try {
            long holder = liveLease();
            plait.transact(() -> index.setLoose(body, new Loose(Stage.UPLOADING, 0, holder, CallContext.now())));
            MessageDigest digest = ChunkId.sha256();
            JpegCodec.Summary summary = codec.compressToChunks(new DigestInputStream(in, digest), this::add);
            return new Content(
                    body, size, summary.compressedBytes(), HexFormat.of().formatHex(digest.digest()));
        } catch (OutcomeUnknownException | UnavailableException e) {
            if (Thread.currentThread().isInterrupted()) {
                close();
                throw new InterruptedCallException(Chunks.INTERRUPTED);
            }
            // Tidying up would wait as long again. And whatever became of that one write, the blob is not there.
            closeLeaseLater();
            throw new UnavailableException("The upload has stopped, and no blob has appeared. Check the store, and"
                    + " upload again. The cause: " + e.getMessage());
        } catch (IOException | RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** It reads a copy before it relies on it: whoever puts a file again may be doing so because that copy is damaged. */
    private void add(JpegCodec.Chunk chunk) {
        ChunkId own = new ChunkId(ChunkId.hashOf(chunk.compressed()), body);
        ChunkId found = index.copyOf(own.hash()).orElse(null);
        if (found == null
                || !chunks.isSound(found, chunk.compressed().length)
                || link(chunk, own.hash(), inUse -> inUse).isEmpty()) {
            write(chunk, own, found);
        }
        size += chunk.length();
    }

    /** Writes this upload's own copy, which takes the place of the unusable one. */
    private void write(JpegCodec.Chunk chunk, ChunkId own, @Nullable ChunkId unusable) {
        if (chunks.wasWritten(own)) {
            // Writing to it again could spoil it for a snapshot.
            requireIntact();
            throw new StorageException("The chunk in stream '" + own.stream()
                    + "' was lost during this upload, and no blob has appeared. Check the disk, and upload again.");
        }
        unfinished = own;
        chunks.write(own, chunk.compressed());
        UnaryOperator<Optional<ChunkId>> choice =
                inUse -> inUse.filter(copy -> !copy.equals(unusable)).or(() -> Optional.of(own));
        if (!link(chunk, own.hash(), choice).orElseThrow().equals(own)) {
            // Another upload of the same content got there first.
            chunks.trim(own);
        }
        unfinished = null;
        collector.release(unusable == null ? List.of() : List.of(unusable));
    }

    /** Given the copy that is in use, chooses the one that is to be, and if there is one adds a piece. */
    private Optional<ChunkId> link(JpegCodec.Chunk chunk, String hash, UnaryOperator<Optional<ChunkId>> choice) {
        long holder = liveLease();
        long end = size + chunk.length();
        return plait.transact(() -> {
            requireIntact();
            Shared shared = index.shared(hash);
            Optional<ChunkId> chosen =
                    choice.apply(shared == null ? Optional.empty() : Optional.of(new ChunkId(hash, shared.writer())));
            if (chosen.isPresent()) {
                Piece piece = new Piece(hash, chunk.length(), chunk.compressed().length);
                index.addPiece(
                        body, end, piece, new Shared(chosen.get().writer(), shared == null ? 1 : shared.pieces() + 1));
                index.setLoose(body, new Loose(Stage.UPLOADING, end, holder, CallContext.now()));
            }
            return chosen;
        });
    }

    /** Losing a lease is no harm in itself, so an uploader that was paused takes another. */
    private long liveLease() {
        if (lease == null || !lease.isValid()) {
            lease = Lease.grant(plait, LEASE);
        }
        return lease.id();
    }

    private void requireIntact() {
        Loose loose = index.loose(body);
        if (loose == null || loose.stage() != Stage.UPLOADING || loose.size() != size) {
            throw new PlaitException("This upload is over: it has been published or closed, it was silent for longer"
                    + " than the blobs' retention allows, or the blobs were rolled back. Upload it again.");
        }
    }

    public BlobInfo publish(String name, Content content, Map<String, String> metadata) {
        return plait.transact(() -> {
            requireIntact();
            plait.afterCommit(() -> {
                published = true;
                closeLease();
            });
            return index.publish(name, content, metadata);
        });
    }

    /** Frees what has not been published. What it cannot do is left to the collector. */
    public void close() {
        // An interrupt is a common reason to be here, and would fail every call.
        boolean interrupted = Thread.interrupted();
        var unused = plait.collectionSupport().outsideTransaction(() -> {
            try {
                if (!published) {
                    collector.dismantle(body, loose -> loose.stage() == Stage.UPLOADING);
                    collector.release(unfinished == null ? List.of() : List.of(unfinished));
                }
            } catch (PlaitException e) {
                log.debug("An upload is left to the collector", e);
            } finally {
                closeLease();
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
            return true;
        });
    }

    private void closeLeaseLater() {
        Thread thread = new Thread(this::closeLease, "plait-blobs");
        thread.setDaemon(true);
        thread.start();
    }

    private void closeLease() {
        try {
            if (lease != null) {
                lease.close();
            }
        } catch (PlaitException e) {
            log.debug("An upload's lease is left to run out", e);
        }
    }
}
