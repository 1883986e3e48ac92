package dev.plait.server.internal.backup;

import static dev.plait.server.internal.backup.BackupFormat.END_FRAME_BYTES;
import static dev.plait.server.internal.backup.BackupFormat.FRAME_HEADER_BYTES;
import static dev.plait.server.internal.backup.BackupFormat.MAGIC;
import static dev.plait.server.internal.backup.BackupFormat.PREAMBLE_BYTES;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.runtime.StorageException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.LongConsumer;

/** Reads a {@link BackupFormat} file. Whatever is wrong with it is a {@link StorageException} that names it. */
final class BackupReader implements AutoCloseable {
    private final Path path;
    private final RandomAccessFile file;
    private final long size;
    private final UUID id;
    private final Contents contents;
    private final long bodyOffset;
    private byte[] buffer = new byte[0];
    private long offset;

    private BackupReader(Path path, RandomAccessFile file) throws IOException {
        this.path = path;
        this.file = file;
        this.size = file.length();
        this.id = readPreamble(path, file);
        if (size < PREAMBLE_BYTES + END_FRAME_BYTES) {
            throw cut(path);
        }
        long endOffset = size - END_FRAME_BYTES;
        long[] end = new long[6];
        try {
            offset = endOffset;
            ByteReader in = frame(size);
            requireKind(in, BackupFormat.END);
            Arrays.setAll(end, field -> in.i64());
        } catch (MalformedException e) {
            throw cut(path);
        }
        try {
            offset = PREAMBLE_BYTES;
            ByteReader head = frame(endOffset);
            requireKind(head, BackupFormat.HEAD);
            UUID cluster = head.uuid();
            long after = head.varLong();
            UUID base = head.optional(ByteReader::uuid);
            contents = new Contents(
                    id,
                    cluster,
                    base,
                    after,
                    end[0],
                    end[1],
                    end[2],
                    end[3],
                    end[4],
                    Instant.ofEpochMilli(end[5]),
                    size);
        } catch (MalformedException e) {
            throw damaged(path, PREAMBLE_BYTES, e);
        }
        bodyOffset = offset;
    }

    /** Checks both ends of the file, and nothing in between. */
    static BackupReader open(Path path) {
        if (!Files.isRegularFile(path)) {
            throw new StorageException(path
                    + (Files.exists(path)
                            ? " is a directory or a pipe. Name a file that plait backup wrote."
                            : ": There is no such file. Check the path."));
        }
        try {
            RandomAccessFile file = new RandomAccessFile(path.toFile(), "r");
            try {
                return new BackupReader(path, file);
            } catch (IOException | RuntimeException e) {
                file.close();
                throw e;
            }
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    static Contents contentsOf(Path path) {
        try (BackupReader reader = open(path)) {
            return reader.contents;
        }
    }

    private static UUID readPreamble(Path path, RandomAccessFile file) throws IOException {
        byte[] bytes = new byte[(int) Math.min(PREAMBLE_BYTES, file.length())];
        file.readFully(bytes);
        int known = Math.min(bytes.length, MAGIC.length);
        if (!Arrays.equals(bytes, 0, known, MAGIC, 0, known)) {
            throw new StorageException(
                    path + " is not a Plait backup. If it has been compressed or encrypted, undo that first.");
        } else if (bytes.length < PREAMBLE_BYTES) {
            throw cut(path);
        }
        ByteReader in = new ByteReader(bytes, MAGIC.length, PREAMBLE_BYTES - MAGIC.length);
        int version = in.i32();
        if (version != BackupFormat.VERSION) {
            throw new StorageException(path + " has backup format " + version + ", and this version of Plait reads "
                    + BackupFormat.VERSION + ". Upgrade Plait.");
        }
        return in.uuid();
    }

    Path path() {
        return path;
    }

    Contents contents() {
        return contents;
    }

    /** Gives the sink each frame once it has been checked, and {@code onRead} the bytes so far. */
    void replay(Sink sink, LongConsumer onRead) {
        long endOffset = size - END_FRAME_BYTES;
        long through = contents.after();
        long entries = 0;
        long at = bodyOffset;
        try {
            for (offset = at; at < endOffset; at = offset) {
                ByteReader in = frame(endOffset);
                int kind = in.u8();
                if (kind == BackupFormat.ENTRIES) {
                    long next = in.varLong();
                    List<Entry> page = in.list(EntryCodec::read);
                    in.expectEnd();
                    requireOrder(through, page, next);
                    through = next;
                    entries += page.size();
                    sink.onEntries(page, through);
                } else if (kind == BackupFormat.TRIMS) {
                    List<Trim> trims = in.list(from -> new Trim(
                            from.string(Limits.STREAM_NAME_BYTES), new StreamBounds(from.varLong(), from.varLong())));
                    in.expectEnd();
                    sink.onTrims(trims);
                } else {
                    throw new MalformedException("the unknown kind " + kind);
                }
                onRead.accept(offset);
            }
            if (through != contents.through() || entries != contents.entries()) {
                throw new MalformedException("a count that the file does not bear out");
            }
        } catch (MalformedException e) {
            throw damaged(path, at, e);
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }

    private static void requireOrder(long after, List<Entry> entries, long through) {
        long last = after;
        for (Entry entry : entries) {
            if (entry.address() <= last) {
                throw new MalformedException("address " + entry.address() + " out of order");
            }
            if (entry.origin().epoch() < 0 || entry.origin().epoch() > BackupFormat.MAX_EPOCH) {
                throw new MalformedException(
                        "an entry of epoch " + entry.origin().epoch());
            }
            last = entry.address();
        }
        if (through < last) {
            throw new MalformedException("an end before its entries");
        }
    }

    /** The next frame, which has to end by the limit. */
    private ByteReader frame(long limit) throws IOException {
        byte[] header = new byte[FRAME_HEADER_BYTES];
        file.seek(offset);
        file.readFully(header);
        ByteReader fields = new ByteReader(header);
        int length = fields.i32();
        if (length < 1 || length > Math.min(BackupFormat.MAX_FRAME_BYTES, limit - offset - FRAME_HEADER_BYTES)) {
            throw new MalformedException("a length of " + length);
        }
        buffer = buffer.length < length ? new byte[length] : buffer;
        file.readFully(buffer, 0, length);
        if (fields.i32() != BackupFormat.checksum(id, offset, buffer, 0, length)) {
            throw new MalformedException("a wrong checksum");
        }
        offset += FRAME_HEADER_BYTES + length;
        return new ByteReader(buffer, 0, length);
    }

    private static void requireKind(ByteReader in, int kind) {
        if (in.u8() != kind) {
            throw new MalformedException("the wrong kind");
        }
    }

    private static StorageException cut(Path path) {
        return new StorageException(
                path + " is cut short, or damaged at its end. Copy it again, or use another backup.");
    }

    private static StorageException damaged(Path path, long offset, MalformedException flaw) {
        return new StorageException(path + " is damaged: the frame at byte " + offset + " has " + flaw.getMessage()
                + ". Copy it again, or use another backup.");
    }

    private static StorageException unreadable(Path path, IOException cause) {
        return new StorageException(
                "Cannot read " + path + ": " + cause.getMessage() + ". Check its permissions and its disk.", cause);
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw unreadable(path, e);
        }
    }
}
