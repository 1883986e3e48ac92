package dev.plait.runtime.internal.life;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.object.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import lombok.RequiredArgsConstructor;

/**
 * A stream that keeps a short list. Each entry holds the whole list, and is conditional on the one before.
 *
 * <pre>
 * entry = version:u8 count row*
 * </pre>
 */
@RequiredArgsConstructor
public final class TableStream {
    private static final int VERSION = 1;

    private final LogAccess log;
    private final String stream;

    /** For messages. */
    private final String what;

    /** The rows as of an address, and the entry that holds them, which is 0 if there is none. */
    public record Rows<R>(List<R> rows, long entry, long through) {}

    public <R> Rows<R> read(BiFunction<ByteReader, StreamEntry, R> row) {
        StreamPage page = log.read(new StreamRange(stream, 0, StreamRange.LATEST, true, 1), log.deadline())
                .await();
        if (page.entries().isEmpty()) {
            return new Rows<>(List.of(), 0, page.through());
        }
        StreamEntry entry = page.entries().get(0);
        try {
            ByteReader in = new ByteReader(entry.payload());
            Payload.requireVersion(in, VERSION);
            return new Rows<>(in.list(from -> row.apply(from, entry)), entry.address(), page.through());
        } catch (MalformedException e) {
            throw new PlaitException("The list of " + what + " has " + e.getMessage() + ". Upgrade Plait.", e);
        }
    }

    /** Appends new rows, together with other writes, unless the list has changed since an address. */
    public <R> Outcome replace(long through, List<R> rows, BiConsumer<ByteWriter, R> row, List<Write> with) {
        List<Write> writes = new ArrayList<>(with);
        writes.add(
                0,
                Write.whole(Part.data(
                        stream, new ByteWriter().u8(VERSION).list(rows, row).toArray())));
        Proposal proposal = new Proposal(writes, through, List.of(KeyHash.whole(stream)), 0);
        return log.append(proposal, Map.of(stream, through), log.deadline()).await();
    }
}
