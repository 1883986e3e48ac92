package dev.plait.logunit.internal.journal;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a segment: frames, one for each append, followed by whatever the file held before.
 *
 * <pre>
 * frame  = tag:8 mark:8 bodyBytes:4 syncedBytes:4 digest:4 checksum:4 record*
 * record = checksum:4 length:4 kind:1 (entry | name trimmedThrough tail)       length counts the whole record
 * </pre>
 *
 * The tag is made from the directory's salt, the segment's generation and the format version. A checksum is the CRC32C
 * of the rest of its header or record, keyed with the tag and the offset, so bytes from an earlier use of the file or
 * from inside a payload never pass. Records have their own so that one can be read alone, and the digest binds them to
 * their header. {@code syncedBytes} is how much of the segment was durable when the frame was written.
 */
public final class Frames {
    static final int VERSION = 1;
    static final int HEADER_BYTES = 32;
    static final int RECORD_HEADER_BYTES = 9;
    static final int ENTRY = 1;
    static final int STREAM_BOUNDS = 2;

    private static final int MARK_AT = 8;
    private static final int BODY_BYTES_AT = 16;
    private static final int SYNCED_BYTES_AT = 20;
    private static final int DIGEST_AT = 24;
    private static final int CHECKSUM_AT = 28;

    record Header(long mark, int bodyBytes, int syncedBytes, int digest) {}

    private Frames() {}

    static long tag(long salt, long generation) {
        // The top bit keeps a tag apart from zero-filled space.
        return KeyHash.mix(KeyHash.mix(salt + VERSION) + generation) | Long.MIN_VALUE;
    }

    /** Fills in the header and the checksums of a frame whose place is now known. */
    static void stamp(byte[] frame, int length, long tag, int offset, long mark, int syncedBytes) {
        ByteBuffer fields = ByteBuffer.wrap(frame);
        long digest = 0;
        for (int at = HEADER_BYTES; at < length; at += fields.getInt(at + 4)) {
            int checksum = checksum(frame, at + 4, fields.getInt(at + 4) - 4, tag, offset + at);
            fields.putInt(at, checksum);
            digest = KeyHash.mix(digest + checksum);
        }
        fields.putLong(0, tag)
                .putLong(MARK_AT, mark)
                .putInt(BODY_BYTES_AT, length - HEADER_BYTES)
                .putInt(SYNCED_BYTES_AT, syncedBytes)
                .putInt(DIGEST_AT, (int) digest)
                .putInt(CHECKSUM_AT, checksum(frame, 0, CHECKSUM_AT, tag, offset));
    }

    /** The header at {@code at}, which was read from {@code offset} in the segment, or null if there is none. */
    static @Nullable Header header(byte[] bytes, int at, long tag, int offset) {
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        if (fields.getLong(at) != tag
                || fields.getInt(at + CHECKSUM_AT) != checksum(bytes, at, CHECKSUM_AT, tag, offset)
                || fields.getInt(at + BODY_BYTES_AT) < 0) {
            return null;
        }
        return new Header(
                fields.getLong(at + MARK_AT),
                fields.getInt(at + BODY_BYTES_AT),
                fields.getInt(at + SYNCED_BYTES_AT),
                fields.getInt(at + DIGEST_AT));
    }

    /** Whether the body at {@code at} is the one that was written with this header. */
    static boolean bodyIsIntact(Header header, byte[] bytes, int at, long tag, int offset) {
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        long digest = 0;
        for (int done = 0; done < header.bodyBytes; done += fields.getInt(at + done + 4)) {
            if (!recordIsIntact(bytes, at + done, header.bodyBytes - done, tag, offset + done)) {
                return false;
            }
            digest = KeyHash.mix(digest + fields.getInt(at + done));
        }
        return (int) digest == header.digest;
    }

    private static boolean recordIsIntact(byte[] bytes, int at, int available, long tag, int offset) {
        if (available < RECORD_HEADER_BYTES) {
            return false;
        }
        ByteBuffer fields = ByteBuffer.wrap(bytes);
        int length = fields.getInt(at + 4);
        return length >= RECORD_HEADER_BYTES
                && length <= available
                && fields.getInt(at) == checksum(bytes, at + 4, length - 4, tag, offset);
    }

    /** Checks and decodes the entry that was read from {@code offset}, or throws {@link MalformedException}. */
    public static Entry entry(byte[] bytes, int at, int length, Segment segment, int offset) {
        if (!recordIsIntact(bytes, at, length, segment.tag(), offset) || bytes[at + 8] != ENTRY) {
            throw new MalformedException("a wrong checksum");
        }
        return EntryCodec.read(new ByteReader(bytes, at + RECORD_HEADER_BYTES, length - RECORD_HEADER_BYTES));
    }

    /** Where each part's payload begins, given where the entry's record ends. */
    public static int[] payloadOffsets(Entry entry, int recordEnd) {
        int[] offsets = new int[entry.parts().size()];
        int end = recordEnd;
        for (int i = offsets.length - 1; i >= 0; i--) {
            Part part = entry.parts().get(i);
            offsets[i] = end - part.payload().length;
            if (i > 0) {
                end -= prefixed(part.payload().length) + 1 + prefixed(ByteWriter.utf8Length(part.stream()));
            }
        }
        return offsets;
    }

    /** The size of so many bytes with their length before them. */
    private static int prefixed(int length) {
        return length + (Integer.SIZE - Integer.numberOfLeadingZeros(length | 1) + 6) / 7;
    }

    private static int checksum(byte[] bytes, int from, int length, long tag, int offset) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, from, length);
        return (int) (crc.getValue() ^ KeyHash.mix(tag + offset));
    }
}
