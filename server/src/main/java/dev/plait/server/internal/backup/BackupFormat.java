package dev.plait.server.internal.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Limits;
import java.util.UUID;
import java.util.zip.CRC32C;

/**
 * The layout of a backup file. Fixed-width numbers are big-endian, and the others varints.
 *
 * <pre>
 * file    = "Plait backup\n" version:4 id:16 head (entries | trims)* end
 * frame   = length:4 checksum:4 kind:1 body            the length counts kind and body
 * head    = cluster:16 after hasBase:1 [base:16]
 * entries = through count entry*
 * trims   = count (name trimmedThrough tail)*
 * end     = wholeThrough:8 floor:8 through:8 commitMillis:8 entries:8 asOfMillis:8
 * </pre>
 *
 * A checksum covers the file's id and the frame's offset too, so no frame passes in another place or another file.
 */
final class BackupFormat {
    static final byte[] MAGIC = "Plait backup\n".getBytes(UTF_8);
    static final int VERSION = 1;
    static final int PREAMBLE_BYTES = MAGIC.length + 4 + 16;
    static final int FRAME_HEADER_BYTES = 8;
    static final int END_FRAME_BYTES = FRAME_HEADER_BYTES + 1 + 6 * 8;

    /** A frame holds at most what one reply did. */
    static final int MAX_FRAME_BYTES = Limits.FRAME_BYTES;

    /** A restore makes a layout that lists every epoch. No store's has room for more than these. */
    static final long MAX_EPOCH = 1 << 24;

    static final int HEAD = 1;
    static final int ENTRIES = 2;
    static final int TRIMS = 3;
    static final int END = 4;

    private BackupFormat() {}

    static int checksum(UUID id, long offset, byte[] bytes, int from, int length) {
        CRC32C crc = new CRC32C();
        crc.update(new ByteWriter(24).uuid(id).i64(offset).array());
        crc.update(bytes, from, length);
        return (int) crc.getValue();
    }
}
