package dev.plait.runtime.internal.life;

import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.LogAccess;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The moment that a historical view and all its children show. Thread-safe. */
public final class Past {
    private final LogAccess log;
    private final @Nullable Instant time;
    private final Map<String, Long> found = new ConcurrentHashMap<>();

    /** The moment is not after this address. */
    private final AtomicLong ceiling;

    /** The moment of the address or, if that is earlier, of the time. */
    public Past(LogAccess log, long address, @Nullable Instant time) {
        this.log = log;
        this.time = time;
        this.ceiling = new AtomicLong(address);
    }

    /**
     * An address at which the object is as it was then. The log has no index by time, so each object searches its own
     * streams. They agree, since commit times never go backwards.
     */
    public long addressOf(ObjectName name) {
        if (time == null) {
            return ceiling.get();
        }
        Long address = found.get(name.full());
        if (address == null) {
            lowerCeiling(name.stream(), time);
            long trim = lowerCeiling(name.lifeStream(), time);
            if (trim != 0 && trim < ceiling.get()) {
                requireAfter(trim, time, name);
            }
            address = ceiling.get();
            found.put(name.full(), address);
        }
        return address;
    }

    /** Brings it below the stream's first entry after the time. Returns the stream's trim if none before is left, or 0. */
    private long lowerCeiling(String stream, Instant limit) {
        long low = 0;
        long trim = 0;
        long high = ceiling.get();
        while (low < high) {
            long middle = low + (high - low) / 2;
            try {
                List<StreamEntry> next = log.read(new StreamRange(stream, middle, high, false, 1), log.deadline())
                        .await()
                        .entries();
                if (next.isEmpty()) {
                    high = middle;
                } else if (Instant.ofEpochMilli(next.get(0).commitMillis()).isAfter(limit)) {
                    ceiling.accumulateAndGet(next.get(0).address() - 1, Math::min);
                    high = middle;
                } else {
                    low = next.get(0).address();
                }
            } catch (TrimmedException e) {
                low = e.trimmedThrough();
                trim = low;
            }
        }
        return low == trim ? trim : 0;
    }

    /** A deletion leaves no entry behind to say when it was, so the next that the log has must lie before the time. */
    private void requireAfter(long trim, Instant limit, ObjectName name) {
        Stretch next = new Stretch(List.of(), trim, false);
        while (next.entries().isEmpty()) {
            next = log.follow(Subjects.WHOLE_LOG, next.through(), log.deadline())
                    .await();
        }
        if (Instant.ofEpochMilli(next.entries().get(0).commitMillis()).isAfter(limit)) {
            throw new Lifeline(log, name).tooOld(trim);
        }
    }
}
