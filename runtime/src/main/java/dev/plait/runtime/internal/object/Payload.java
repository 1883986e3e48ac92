package dev.plait.runtime.internal.object;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Limits;
import java.time.Instant;
import java.util.List;

/**
 * An object's part of a log entry: the steps that one call or transaction added to it.
 *
 * <pre>
 * payload    = version:u8 author:i64 count op*               counts and times are varints
 * op         = 0:u8 name fingerprint:i64 seconds nanos seed:i64 count argument*
 *            | 1:u8 typeName storedName count (count name*)* count keyType* given:u8 state
 * </pre>
 *
 * Names, arguments and the state are length-prefixed.
 *
 * @param author the random id of the view through which it was written
 */
public record Payload(long author, List<Op> ops) {
    private static final int VERSION = 1;
    private static final int INVOCATION = 0;
    private static final int CREATION = 1;
    private static final int MAX_NAME_BYTES = Limits.ENTRY_PAYLOAD_BYTES;
    private static final int FIXED_BYTES = 64;

    /** Close to the encoded size of a step. */
    public static long sizeOf(Op op) {
        if (op instanceof Op.Invocation call) {
            long bytes = call.name().length() + 24L;
            for (byte[] argument : call.arguments()) {
                bytes += argument.length + 1;
            }
            return bytes;
        }
        return ((Op.Creation) op).state().length;
    }

    public byte[] encode() {
        long size = 0;
        for (Op op : ops) {
            size += sizeOf(op) + FIXED_BYTES;
        }
        ByteWriter out = new ByteWriter((int) Math.min(size, Limits.ENTRY_PAYLOAD_BYTES));
        return out.u8(VERSION).i64(author).list(ops, Payload::write).toArray();
    }

    /** Parses a payload, or throws {@link MalformedException}. */
    public static Payload decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        int version = in.u8();
        if (version != VERSION) {
            throw new MalformedException("format " + version + ", where this version of Plait reads " + VERSION);
        }
        Payload payload = new Payload(in.i64(), in.list(Payload::read));
        in.expectEnd();
        return payload;
    }

    private static void write(ByteWriter out, Op op) {
        if (op instanceof Op.Invocation call) {
            out.u8(INVOCATION).string(call.name()).i64(call.fingerprint());
            Instant time = call.time();
            out.varLong(time.getEpochSecond()).varLong(time.getNano());
            out.i64(call.seed()).list(call.arguments(), ByteWriter::bytes);
        } else if (op instanceof Op.Creation creation) {
            Signature signature = creation.signature();
            out.u8(CREATION).string(signature.typeName()).string(signature.storedName());
            out.list(signature.mutators(), (list, names) -> list.list(names, ByteWriter::string));
            out.list(signature.keyTypes(), ByteWriter::string);
            out.bool(creation.given()).bytes(creation.state());
        }
    }

    private static Op read(ByteReader in) {
        int kind = in.u8();
        return switch (kind) {
            case INVOCATION -> new Op.Invocation(name(in), in.i64(), time(in), in.i64(), in.list(ByteReader::bytes));
            case CREATION ->
                new Op.Creation(
                        new Signature(name(in), name(in), in.list(Payload::names), names(in)), in.bool(), in.bytes());
            default -> throw new MalformedException("a step of kind " + kind);
        };
    }

    private static String name(ByteReader in) {
        return in.string(MAX_NAME_BYTES);
    }

    private static List<String> names(ByteReader in) {
        return in.list(Payload::name);
    }

    private static Instant time(ByteReader in) {
        long seconds = in.varLong();
        if (seconds < Instant.MIN.getEpochSecond() || seconds > Instant.MAX.getEpochSecond()) {
            throw new MalformedException("a time of " + seconds + " seconds");
        }
        return Instant.ofEpochSecond(seconds, in.varInt(999_999_999));
    }
}
