package dev.plait.protocol.internal.entry;

import dev.plait.protocol.internal.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An entry that a client wants appended, provided that nothing in {@code reads} was written after {@code snapshot}.
 *
 * @param turn the turn under which the reads were made, or 0
 * @param consulted the streams behind its reads and guards that it does not write, by which a node checks its rights. An
 *     object's stream stands for its life stream too.
 */
public record Proposal(
        List<Write> writes, long snapshot, List<KeyHash> reads, long turn, List<Guard> guards, List<String> consulted) {
    /** What a consulted name takes beyond its bytes, so that they too are bounded in number. */
    private static final int NAME_HEADER_BYTES = 16;

    public Proposal(List<Write> writes, long snapshot, List<KeyHash> reads, long turn, List<Guard> guards) {
        this(writes, snapshot, reads, turn, guards, List.of());
    }

    public Proposal(List<Write> writes, long snapshot, List<KeyHash> reads, long turn) {
        this(writes, snapshot, reads, turn, List.of());
    }

    public static Proposal unconditional(List<Write> writes) {
        return new Proposal(writes, 0, List.of(), 0);
    }

    public List<Part> parts() {
        if (writes.size() == 1) {
            return List.of(writes.get(0).part());
        }
        List<Part> parts = new ArrayList<>(writes.size());
        for (Write write : writes) {
            parts.add(write.part());
        }
        return parts;
    }

    public long payloadBytes() {
        long bytes = 0;
        for (Write write : writes) {
            bytes += write.part().payload().length;
        }
        return bytes;
    }

    /** An upper bound on the size of the entry together with its keys. */
    public long maxBytes() {
        long keys = 2L * reads.size() + 3L * guards.size();
        for (Write write : writes) {
            keys += write.keys().length + 1;
        }
        long names = 0;
        for (String stream : consulted) {
            names += NAME_HEADER_BYTES + ByteWriter.utf8Length(stream);
        }
        return EntryCodec.maxBytes(parts()) + keys * Long.BYTES + names;
    }

    /** Why this is over a limit, or null if it is not. */
    public @Nullable String excess() {
        long payload = payloadBytes();
        if (payload > Limits.ENTRY_PAYLOAD_BYTES) {
            return "The entry holds " + payload + " bytes, and the limit is " + Limits.ENTRY_PAYLOAD_BYTES
                    + " (10 MiB). Split the value or the transaction.";
        }
        long overhead = maxBytes() - payload;
        if (overhead > Limits.ENTRY_OVERHEAD_BYTES) {
            return "The entry's names and conflict keys take " + overhead + " bytes, and the limit is "
                    + Limits.ENTRY_OVERHEAD_BYTES + " (4 MiB). Touch fewer objects and keys in one transaction.";
        }
        return null;
    }
}
