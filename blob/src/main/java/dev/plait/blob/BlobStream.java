package dev.plait.blob;

import dev.plait.blob.internal.BodyReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The content of one version of a blob, or of a range of it. It is for one thread at a time, and holds one chunk in memory.
 * {@link #skip} reads nothing.
 *
 * <p>If the blob is deleted or replaced meanwhile, the stream goes on with its version, as long as no pause between reads
 * exceeds half the {@linkplain BlobStore#retention retention}. It never gives bytes of another version, or ends early.
 * A failure of the store is a {@link dev.plait.runtime.PlaitException}, after which a read may be repeated. Without the
 * native library a recompressed JPEG gives {@link dev.plait.codec.MissingLibraryException}, which says what to install.
 */
public final class BlobStream extends InputStream {
    private final BlobInfo info;
    private final byte[] single = new byte[1];
    private @Nullable BodyReader reader;

    BlobStream(BlobInfo info, BodyReader reader) {
        this.info = info;
        this.reader = reader;
    }

    /** The version that is being read. */
    public BlobInfo info() {
        return info;
    }

    @Override
    public int read() throws IOException {
        return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
    }

    @Override
    public int read(byte[] to, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, to.length);
        return length == 0 ? 0 : reader().read(to, offset, length);
    }

    @Override
    public long skip(long count) throws IOException {
        return reader().skip(count);
    }

    @Override
    public void close() {
        reader = null;
    }

    private BodyReader reader() throws IOException {
        if (reader == null) {
            throw new IOException("The stream of blob '" + info.name() + "' is closed. Get the blob again.");
        }
        return reader;
    }
}
