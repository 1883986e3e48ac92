package dev.plait.runtime.internal.life;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.object.Payload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;

/**
 * Holds on the trimming of objects. Unlike a named snapshot a hold runs out unless it is renewed, so an owner that dies, or
 * fails again and again, cannot fill the disk. Each is a stream whose newest entry counts, and ends with its trim.
 *
 * <pre>
 * entry = version:u8 address ttlMillis       the time counts from the entry's commit, not on its owner's clock
 * </pre>
 */
@RequiredArgsConstructor
public final class TrimHolds {
    public static final String PREFIX = "object.hold:";
    public static final Duration MAX_TTL = Duration.ofDays(31);
    private static final int MAX_HOLDS = 256;
    private static final int VERSION = 1;

    private final LogAccess log;

    /** It keeps the objects' history after the address. */
    public record Hold(String name, long address, Instant expires) {}

    /** Places a hold, or moves and renews it. A trim that is already under way may still pass the address. */
    public void put(String name, long address, Duration ttl) {
        List<Hold> others = list();
        if (others.size() >= MAX_HOLDS && others.stream().noneMatch(hold -> hold.name.equals(name))) {
            throw new PlaitException("There are " + MAX_HOLDS + " holds, which is the limit. Release one.");
        }
        byte[] payload = new ByteWriter()
                .u8(VERSION)
                .varLong(address)
                .varLong(ttl.toMillis())
                .toArray();
        append(Part.data(PREFIX + name, payload));
    }

    /** Returns whether there was such a hold. It works on a full disk. */
    public boolean release(String name) {
        StreamBounds bounds = log.bounds(PREFIX + name, log.deadline()).await();
        boolean held = bounds.tail() > bounds.trimmedThrough();
        if (held) {
            append(Part.trim(PREFIX + name, bounds.tail()));
        }
        return held;
    }

    /** The holds that are in force. */
    public List<Hold> list() {
        return read(false);
    }

    /** No history after this may be trimmed. Holds that have run out are cleared away. */
    long horizon() {
        return read(true).stream().mapToLong(Hold::address).min().orElse(Long.MAX_VALUE);
    }

    private List<Hold> read(boolean clear) {
        List<Hold> holds = new ArrayList<>();
        for (List<String> page = streamsAfter(""); !page.isEmpty(); page = streamsAfter(page.get(page.size() - 1))) {
            for (String stream : page) {
                for (StreamEntry entry : newest(stream)) {
                    Hold hold = decode(stream, entry);
                    if (hold.expires.isAfter(Instant.now())) {
                        holds.add(hold);
                    } else if (clear) {
                        append(Part.trim(stream, entry.address()));
                    }
                }
            }
        }
        return holds;
    }

    private List<String> streamsAfter(String stream) {
        return log.list(PREFIX, stream, Limits.PAGE_NAMES, log.deadline()).await();
    }

    private List<StreamEntry> newest(String stream) {
        try {
            return log.read(new StreamRange(stream, 0, StreamRange.LATEST, true, 1), log.deadline())
                    .await()
                    .entries();
        } catch (TrimmedException released) {
            return List.of();
        }
    }

    private static Hold decode(String stream, StreamEntry entry) {
        try {
            ByteReader in = new ByteReader(entry.payload());
            Payload.requireVersion(in, VERSION);
            long address = in.varLong();
            long ttlMillis = Math.min(in.varLong(), MAX_TTL.toMillis());
            return new Hold(
                    stream.substring(PREFIX.length()), address, Instant.ofEpochMilli(entry.commitMillis() + ttlMillis));
        } catch (MalformedException e) {
            throw new PlaitException("The hold '" + stream + "' has " + e.getMessage() + ". Upgrade Plait.", e);
        }
    }

    private void append(Part part) {
        var unused = log.append(Proposal.unconditional(List.of(Write.whole(part))), log.deadline())
                .await();
    }
}
