package dev.plait.protocol.internal.wire;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.message.Message;
import java.util.zip.CRC32C;

/**
 * Framing. The checksum is there because TCP's is weak, and a changed byte in a write would be stored for good.
 *
 * <pre>
 * frame = length:i32 crc32c:i32 message      both cover the message alone
 * </pre>
 */
public final class Frames {
    public static final int HEADER_BYTES = 8;

    /** The limit on a connection's first message, which makes most other protocols fail at their fourth byte. */
    public static final int GREETING_BYTES = 8192;

    private Frames() {}

    public static void write(ByteWriter out, Message message) {
        int start = out.size();
        out.i64(0);
        MessageWriter.write(out, message);
        int length = out.size() - start - HEADER_BYTES;
        out.setI32(start, length);
        out.setI32(start + Integer.BYTES, checksum(out.array(), start + HEADER_BYTES, length));
    }

    /** The size of a whole frame, from its first four bytes. */
    public static int size(int length, int limit) {
        if (length < 1 || length > limit) {
            throw new MalformedException(
                    "a frame of " + Integer.toUnsignedString(length) + " bytes where at most " + limit + " fit");
        }
        return HEADER_BYTES + length;
    }

    /** Reads the frame that fills the array's first {@code size} bytes. */
    public static Message read(byte[] frame, int size) {
        ByteReader in = new ByteReader(frame, 0, size);
        int length = in.i32();
        int checksum = in.i32();
        if (length != in.remaining() || checksum != checksum(frame, HEADER_BYTES, length)) {
            throw new MalformedException("a frame with a wrong checksum");
        }
        return MessageReader.read(in);
    }

    private static int checksum(byte[] bytes, int offset, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, offset, length);
        return (int) crc.getValue();
    }
}
