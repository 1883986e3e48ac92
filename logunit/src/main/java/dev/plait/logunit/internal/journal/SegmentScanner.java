package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a segment's frames in order, and searches what follows the last good one. */
public final class SegmentScanner {
    private static final int WINDOW_BYTES = 256 << 10;

    /** Receives the contents of intact frames only, without the entries that an epoch's end made void. */
    public interface Visitor {
        void onMark(long mark);

        void onEntry(Entry entry, int offset, int length);

        void onBounds(String stream, StreamBounds bounds);
    }

    /**
     * What lies beyond the last good frame.
     *
     * @param headers the offsets of intact headers, whatever became of their bodies
     * @param end where the last thing that resembles a frame ends
     * @param syncedBytes the most that any of those headers says was synced
     */
    record Debris(List<Integer> headers, int end, int syncedBytes) {}

    private final DiskFile file;
    private final Segment segment;
    private final int size;
    private byte[] window = new byte[0];
    private int windowStart;
    private int windowEnd;
    private int syncedBytes;

    SegmentScanner(DiskFile file, Segment segment) throws IOException {
        this.file = file;
        this.segment = segment;
        this.size = (int) Math.min(file.size(), Integer.MAX_VALUE - WINDOW_BYTES);
    }

    /** Visits a finished segment, all of which was synced. Any flaw is a {@link MalformedException}. */
    public static void scanFinished(DiskFile file, Segment segment, Visitor visitor) throws IOException {
        int end = new SegmentScanner(file, segment).scan(segment.end, visitor);
        if (end < segment.end) {
            throw badFrame(end);
        }
    }

    static MalformedException badFrame(int offset) {
        return new MalformedException("a bad frame at byte " + offset + ", which had been synced");
    }

    /** Visits frames up to the limit or the first that is not intact, and returns where they end. */
    int scan(int limit, Visitor visitor) throws IOException {
        int end = Math.min(limit, size);
        int offset = 0;
        while (end - offset >= Frames.HEADER_BYTES) {
            Frames.Header header = headerAt(offset);
            int body = offset + Frames.HEADER_BYTES;
            if (header == null || header.bodyBytes() > end - body) {
                break;
            }
            int at = load(body, header.bodyBytes());
            if (!Frames.bodyIsIntact(header, window, at, segment.tag(), body)) {
                break;
            }
            syncedBytes = Math.max(syncedBytes, header.syncedBytes());
            visitor.onMark(header.mark());
            offset = body + header.bodyBytes();
            visitRecords(body, offset, visitor);
        }
        return offset;
    }

    /** The most that a visited frame says was synced. */
    int syncedBytes() {
        return syncedBytes;
    }

    private void visitRecords(int from, int to, Visitor visitor) {
        for (int offset = from; offset < to; ) {
            int at = offset - windowStart;
            int length = ByteBuffer.wrap(window).getInt(at + 4);
            ByteReader in = new ByteReader(window, at + 8, length - 8);
            int kind = in.u8();
            if (kind == Frames.ENTRY) {
                Entry entry = EntryCodec.read(in);
                if (!segment.isVoid(entry, offset)) {
                    visitor.onEntry(entry, offset, length);
                }
            } else if (kind == Frames.STREAM_BOUNDS) {
                visitor.onBounds(in.string(Limits.STREAM_NAME_BYTES), new StreamBounds(in.varLong(), in.varLong()));
            } else {
                throw new MalformedException("a record of kind " + kind + " at byte " + offset);
            }
            in.expectEnd();
            offset += length;
        }
    }

    /** Tries every offset from here on, since a damaged length says nothing about where the next frame begins. */
    Debris searchFrom(int start) throws IOException {
        List<Integer> headers = new ArrayList<>();
        long end = Math.max(start, endOfDamagedHeader(start));
        int synced = 0;
        byte first = (byte) (segment.tag() >>> 56);
        for (int offset = start; offset <= size - Frames.HEADER_BYTES; ) {
            int at = load(offset, Frames.HEADER_BYTES);
            for (; offset <= windowEnd - Frames.HEADER_BYTES; offset++, at++) {
                Frames.Header header = window[at] == first ? Frames.header(window, at, segment.tag(), offset) : null;
                if (header != null) {
                    headers.add(offset);
                    end = Math.max(end, (long) offset + Frames.HEADER_BYTES + header.bodyBytes());
                    synced = Math.max(synced, header.syncedBytes());
                }
            }
        }
        return new Debris(headers, (int) Math.min(end, size), synced);
    }

    /** A header that is nearly right is worth reporting; its length cannot be believed, so all the rest is kept. */
    private int endOfDamagedHeader(int offset) throws IOException {
        if (size - offset < Frames.HEADER_BYTES || headerAt(offset) != null) {
            return 0;
        }
        long tag = ByteBuffer.wrap(window).getLong(offset - windowStart);
        return Long.bitCount(tag ^ segment.tag()) <= 4 ? size : 0;
    }

    private Frames.@Nullable Header headerAt(int offset) throws IOException {
        int at = load(offset, Frames.HEADER_BYTES);
        return Frames.header(window, at, segment.tag(), offset);
    }

    /** Brings the range into the window and returns where it begins there. */
    private int load(int offset, int length) throws IOException {
        if (offset < windowStart || offset + length > windowEnd) {
            int count = Math.min(Math.max(length, WINDOW_BYTES), size - offset);
            if (window.length < count) {
                window = new byte[count];
            }
            file.read(offset, window, 0, count);
            windowStart = offset;
            windowEnd = offset + count;
        }
        return offset - windowStart;
    }
}
