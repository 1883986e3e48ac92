package dev.plait.blob;

import dev.plait.blob.internal.BodyWriter;
import dev.plait.blob.internal.Row.Content;
import java.util.Map;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;

/**
 * Content that is durable in the store and has no name yet. Unless it is published or closed, it is kept for the
 * {@linkplain BlobStore#retention retention}, and for up to a day more while its client keeps in touch with the store. It is
 * for one thread at a time.
 */
@RequiredArgsConstructor(access = AccessLevel.PACKAGE)
public final class Upload implements AutoCloseable {
    private final BodyWriter writer;
    private final Content content;

    public long size() {
        return content.size();
    }

    /** Of the content, in hexadecimal. */
    public String sha256() {
        return content.sha256();
    }

    public BlobInfo publish(String name) {
        return publish(name, Map.of());
    }

    /**
     * Makes it the blob of that name, in place of any other. This is one small write, whatever the size, and joins the
     * thread's transaction. An upload can be published once; a transaction that does not commit does not count.
     */
    public BlobInfo publish(String name, Map<String, String> metadata) {
        return writer.publish(Checks.name(name), content, Checks.metadata(metadata));
    }

    /** Frees the content, unless a publication has committed. So call it after the transaction, not in it. */
    @Override
    public void close() {
        writer.close();
    }
}
