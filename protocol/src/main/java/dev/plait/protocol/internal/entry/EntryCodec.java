package dev.plait.protocol.internal.entry;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.util.List;

/**
 * The bytes of an entry, in the journal and on the wire. Each of those carries the format version and the checksum.
 *
 * <pre>
 * entry  = address origin commitMillis count part*     numbers are varints
 * origin = epoch writer sequence
 * part   = name kind:u8 payload                        name and payload are length-prefixed
 * </pre>
 */
public final class EntryCodec {
    private static final int MAX_HEADER_BYTES = 5 * 10 + 5;
    private static final int MAX_PART_HEADER_BYTES = 2 + 1 + 4;

    private EntryCodec() {}

    /** An upper bound on the encoded size of an entry with these parts. */
    public static long maxBytes(List<Part> parts) {
        long bytes = MAX_HEADER_BYTES;
        for (Part part : parts) {
            bytes += MAX_PART_HEADER_BYTES + ByteWriter.utf8Length(part.stream()) + part.payload().length;
        }
        return bytes;
    }

    public static void write(ByteWriter out, Entry entry) {
        out.varLong(entry.address());
        writeOrigin(out, entry.origin());
        out.varLong(entry.commitMillis()).list(entry.parts(), EntryCodec::writePart);
    }

    /** Reads one entry, or throws {@link MalformedException}. */
    public static Entry read(ByteReader in) {
        return new Entry(in.varLong(), readOrigin(in), in.varLong(), in.list(EntryCodec::readPart));
    }

    public static void writeOrigin(ByteWriter out, Origin origin) {
        out.varLong(origin.epoch()).varLong(origin.writer()).varLong(origin.sequence());
    }

    public static Origin readOrigin(ByteReader in) {
        return new Origin(in.varLong(), in.varLong(), in.varLong());
    }

    public static void writePart(ByteWriter out, Part part) {
        out.string(part.stream()).u8(part.kind() == Part.Kind.DATA ? 0 : 1).bytes(part.payload());
    }

    public static Part readPart(ByteReader in) {
        String stream = in.string(Limits.STREAM_NAME_BYTES);
        int kind = in.u8();
        byte[] payload = in.bytes();
        if (kind == 0) {
            return Part.data(stream, payload);
        }
        if (kind == 1 && payload.length == Long.BYTES) {
            return new Part(stream, Part.Kind.TRIM, payload);
        }
        throw new MalformedException("a part of kind " + kind + " and " + payload.length + " bytes");
    }
}
