package dev.plait.protocol.internal.entry;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;

/**
 * A condition that a stream has had no keyless write after an address. Unlike a read it has an address of its own, and
 * leaves a write blind: one that meets a turn waits, and keeps its place among its writer's others.
 */
public record Guard(long stream, long since) {
    public void write(ByteWriter out) {
        out.i64(stream).varLong(since);
    }

    public static Guard read(ByteReader in) {
        return new Guard(in.i64(), in.varLong());
    }
}
