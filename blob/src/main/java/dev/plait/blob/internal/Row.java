package dev.plait.blob.internal;

import dev.plait.blob.BlobInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;

/**
 * The values of the {@link Index}. A <em>body</em> is the content that one upload brought, under a random id that is never
 * used again. It belongs to one name or else is {@link Loose}.
 */
public sealed interface Row {
    /** The store's format, and for how long a loose body is kept. */
    record Settings(int format, Duration retention) implements Row {}

    /** When the log was last searched for chunks that nothing needs. */
    record Swept(Instant time) implements Row {}

    /** What a name stands for. */
    record Named(Content content, Instant time, Map<String, String> metadata) implements Row {
        public BlobInfo info(String name) {
            return new BlobInfo(name, content.size(), content.compressedSize(), content.sha256(), time, metadata);
        }
    }

    /**
     * A body without a name. Every change to a body's pieces writes this row too, so reading it stands for reading them.
     *
     * @param size how much of an upload has arrived
     * @param lease an uploader's, or 0
     * @param used when it was last written or read, or lost its name
     */
    record Loose(Stage stage, long size, long lease, Instant used) implements Row {}

    /** A run of a body. Its key says where it ends, and {@link Shared} which copy has its bytes. */
    record Piece(String hash, int length, int compressedLength) implements Row {}

    /** Which copy of the content with some hash is in use, and by how many pieces. */
    record Shared(String writer, long pieces) implements Row {}

    record Content(String body, long size, long compressedSize, String sha256) {}

    enum Stage {
        UPLOADING,
        /** Deleted or replaced, and still whole. */
        RETIRED,
        /** Its pieces are being removed. */
        DOOMED
    }
}
