package dev.plait.runtime.internal.remote;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Payload;
import java.util.List;

/**
 * What a client asks of a remote view: to apply these steps to a private version, and give the result of the last, which
 * may be an accessor's call. With no steps it only asks whether the server can.
 *
 * <pre>
 * call = version:u8 typeName storedName behaviour count op*
 * </pre>
 *
 * @param behaviour what the server's class must have in common with the client's; empty for a built-in one
 */
public record RemoteCall(String typeName, String storedName, byte[] behaviour, List<Op> ops) {
    private static final int VERSION = 1;
    private static final int MAX_NAME_BYTES = 16 << 10;

    public byte[] encode() {
        return new ByteWriter()
                .u8(VERSION)
                .string(typeName)
                .string(storedName)
                .bytes(behaviour)
                .list(ops, Payload::write)
                .toArray();
    }

    static RemoteCall decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        Payload.requireVersion(in, VERSION);
        RemoteCall call = new RemoteCall(
                in.string(MAX_NAME_BYTES), in.string(MAX_NAME_BYTES), in.bytes(), in.list(Payload::read));
        in.expectEnd();
        return call;
    }
}
