package dev.plait.server.internal.backup;

import static dev.plait.server.internal.backup.BackupFormat.FRAME_HEADER_BYTES;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Trim;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes a {@link BackupFormat} file from start to end. Failures are {@link UncheckedIOException}s. */
final class BackupWriter implements Copier.Target {
    private final OutputStream out;
    private final UUID id;
    private final UUID cluster;
    private final @Nullable UUID base;
    private final long after;
    private final Gaps gaps;
    private final ByteWriter frame = new ByteWriter();
    private long offset;
    private long entryCount;

    BackupWriter(OutputStream out, UUID id, UUID cluster, @Nullable UUID base, long after) {
        this.out = out;
        this.id = id;
        this.cluster = cluster;
        this.base = base;
        this.after = after;
        this.gaps = new Gaps(after);
        frame.raw(BackupFormat.MAGIC, 0, BackupFormat.MAGIC.length)
                .i32(BackupFormat.VERSION)
                .uuid(id);
        flush();
        write(BackupFormat.HEAD, body -> body.uuid(cluster).varLong(after).optional(base, ByteWriter::uuid));
    }

    @Override
    public void onEntries(List<Entry> entries, long through) {
        gaps.add(entries, through);
        entryCount += entries.size();
        write(BackupFormat.ENTRIES, body -> body.varLong(through).list(entries, EntryCodec::write));
    }

    @Override
    public void onTrims(List<Trim> trims) {
        gaps.addSwept(trims);
        write(
                BackupFormat.TRIMS,
                body -> body.list(
                        trims,
                        (to, trim) -> to.string(trim.stream())
                                .varLong(trim.bounds().trimmedThrough())
                                .varLong(trim.bounds().tail())));
    }

    /** A file counts only once it has its end. */
    @Override
    public void onUnsettled() {}

    /** The copy has to be settled there. */
    Contents finish(Position end, Instant asOf) {
        write(
                BackupFormat.END,
                body -> body.i64(gaps.wholeThrough())
                        .i64(gaps.floor())
                        .i64(end.address())
                        .i64(end.commitMillis())
                        .i64(entryCount)
                        .i64(asOf.toEpochMilli()));
        return new Contents(
                id,
                cluster,
                base,
                after,
                gaps.wholeThrough(),
                gaps.floor(),
                end.address(),
                end.commitMillis(),
                entryCount,
                asOf,
                offset);
    }

    private void write(int kind, Consumer<ByteWriter> body) {
        body.accept(frame.i64(0).u8(kind));
        int length = frame.size() - FRAME_HEADER_BYTES;
        frame.setI32(0, length);
        frame.setI32(4, BackupFormat.checksum(id, offset, frame.array(), FRAME_HEADER_BYTES, length));
        flush();
    }

    private void flush() {
        try {
            out.write(frame.array(), 0, frame.size());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        offset += frame.size();
        frame.clear();
    }
}
