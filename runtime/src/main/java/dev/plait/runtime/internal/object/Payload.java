package dev.plait.runtime.internal.object;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Write;
import java.time.Instant;
import java.util.Collection;
import java.util.List;

/**
 * An object's part of a log entry: the steps that one call or transaction added to it.
 *
 * <pre>
 * payload = version:u8 author:i64 code:i32 revision count op*        other numbers are varints
 * op      = 0:u8 name fingerprint:i64 seconds nanos seed:i64 count argument*
 *         | 1:u8 life state | 2:u8 | 3:u8 life | 4:u8 life target | 5:u8
 * life    = revision:i64 typeName storedName count (count name*)* count keyType* given:u8
 * </pre>
 *
 * Names, arguments and the state are length-prefixed.
 *
 * @param author the random id of the view through which it was written
 * @param code tells the versions of the writer's class apart; 0 if it had no class
 * @param revision if not 0, it was written without a guard, and is void unless the object then had this revision
 */
public record Payload(long author, int code, long revision, List<Op> ops) {
    private static final int VERSION = 1;
    private static final int INVOCATION = 0;
    private static final int CREATION = 1;
    private static final int DELETION = 2;
    private static final int RENEWAL = 3;
    private static final int REVERSION = 4;
    private static final int ADOPTION = 5;
    private static final int FIXED_BYTES = 64;

    /** Close to the encoded size of a step. */
    public static long sizeOf(Op op) {
        return dataBytes(op) + (op instanceof Op.Invocation call ? call.name().length() + 24L : 0);
    }

    /** The size of a step's arguments or state. */
    static long dataBytes(Op op) {
        if (op instanceof Op.Invocation call) {
            long bytes = 0;
            for (byte[] argument : call.arguments()) {
                bytes += argument.length + 1;
            }
            return bytes;
        }
        return op instanceof Op.Creation creation ? creation.state().length : 0;
    }

    public byte[] encode() {
        long size = 0;
        for (Op op : ops) {
            size += sizeOf(op) + FIXED_BYTES;
        }
        ByteWriter out = new ByteWriter((int) Math.min(size, Limits.ENTRY_PAYLOAD_BYTES));
        return out.u8(VERSION)
                .i64(author)
                .i32(code)
                .varLong(revision)
                .list(ops, Payload::write)
                .toArray();
    }

    /** This as a part of an entry. No keys means the whole object. */
    public Write toWrite(String stream, Collection<Key> keys) {
        long[] hashes = new long[keys.size()];
        int i = 0;
        for (Key key : keys) {
            hashes[i++] = key.hash();
        }
        return new Write(Part.data(stream, encode()), hashes);
    }

    /** Parses a payload, or throws {@link MalformedException}. */
    public static Payload decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        requireVersion(in, VERSION);
        Payload payload = new Payload(in.i64(), in.i32(), in.varLong(), in.list(Payload::read));
        in.expectEnd();
        return payload;
    }

    /** Reads the byte with which each of an object's formats begins. */
    public static void requireVersion(ByteReader in, int known) {
        int version = in.u8();
        if (version != known) {
            throw new MalformedException("format " + version + ", where this version of Plait reads " + known);
        }
    }

    public static void write(ByteWriter out, Op op) {
        if (op instanceof Op.Invocation call) {
            writeTime(out.u8(INVOCATION).string(call.name()).i64(call.fingerprint()), call.time());
            out.i64(call.seed()).list(call.arguments(), ByteWriter::bytes);
        } else if (op instanceof Op.Creation creation) {
            creation.life().write(out.u8(CREATION));
            out.bytes(creation.state());
        } else if (op instanceof Op.Renewal renewal) {
            renewal.life().write(out.u8(RENEWAL));
        } else if (op instanceof Op.Reversion reversion) {
            reversion.life().write(out.u8(REVERSION));
            out.varLong(reversion.target());
        } else {
            out.u8(op instanceof Op.Deletion ? DELETION : ADOPTION);
        }
    }

    public static Op read(ByteReader in) {
        int kind = in.u8();
        return switch (kind) {
            case INVOCATION ->
                new Op.Invocation(Life.name(in), in.i64(), readTime(in), in.i64(), in.list(ByteReader::bytes));
            case CREATION -> new Op.Creation(Life.read(in), in.bytes());
            case DELETION -> new Op.Deletion();
            case RENEWAL -> new Op.Renewal(Life.read(in));
            case REVERSION -> new Op.Reversion(Life.read(in), in.varLong());
            case ADOPTION -> new Op.Adoption();
            default -> throw new MalformedException("a step of kind " + kind);
        };
    }

    public static void writeTime(ByteWriter out, Instant time) {
        out.varLong(time.getEpochSecond()).varLong(time.getNano());
    }

    public static Instant readTime(ByteReader in) {
        long seconds = in.varLong();
        if (seconds < Instant.MIN.getEpochSecond() || seconds > Instant.MAX.getEpochSecond()) {
            throw new MalformedException("a time of " + seconds + " seconds");
        }
        return Instant.ofEpochSecond(seconds, in.varInt(999_999_999));
    }
}
