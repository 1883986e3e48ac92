package dev.plait.protocol.internal.layout;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.seam.Endpoint;

/** A node that belongs to the cluster, up or not, with the roles that it may take. */
public record Member(NodeId id, Endpoint address, boolean sequencer, boolean logUnit, Standing standing) {
    /** A constant's position is its code, in the layout and on the wire. */
    public enum Standing {
        STAYING,
        /** It is given no shards, and keeps those that it has until others have copied them. */
        LEAVING,
        /** It stays on the roster so that it cannot join again. */
        REMOVED
    }

    public Member with(Standing next) {
        return new Member(id, address, sequencer, logUnit, next);
    }

    public void write(ByteWriter out) {
        id.write(out);
        address.write(out);
        out.bool(sequencer).bool(logUnit).choice(standing);
    }

    public static Member read(ByteReader in) {
        return new Member(NodeId.read(in), Endpoint.read(in), in.bool(), in.bool(), in.choice(Standing.values()));
    }
}
