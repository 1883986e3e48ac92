package dev.plait.protocol.internal.layout;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.util.UUID;

/** A node's identity. It is that of its data directory, not of its address, so a wiped node is a new one. */
public record NodeId(UUID incarnation) implements Comparable<NodeId> {
    public void write(ByteWriter out) {
        out.uuid(incarnation);
    }

    public static NodeId read(ByteReader in) {
        return new NodeId(in.uuid());
    }

    @Override
    public int compareTo(NodeId other) {
        return incarnation.compareTo(other.incarnation);
    }

    /** Enough of it for an operator. */
    @Override
    public String toString() {
        return incarnation.toString().substring(0, 8);
    }
}
