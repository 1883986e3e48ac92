package dev.plait.runtime.internal.life;

import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.object.Life;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which object had a name when, from its life stream. It remembers the newest answer. Thread-safe.
 *
 * <p>That stream is always trimmed to just below a base, or wholly after a deletion. So an address at or below its trim is
 * too old, and at any later one all that it takes to build the state is there.
 */
public final class Lifeline {
    private static final int PAGE_EVENTS = 64;

    private final LogAccess log;
    private final ObjectName name;
    private final String stream;
    private final long hash;
    private volatile @Nullable Known newest;

    /**
     * The life at every address from {@code from} to {@code through}.
     *
     * @param event the last one in that range, or null if a guard vouched for the range or there is none
     */
    public record Known(
            @Nullable Life life,
            long from,
            long through,
            @Nullable Event event) {
        public long revision() {
            return Life.revisionOf(life);
        }
    }

    public Lifeline(LogAccess log, ObjectName name) {
        this.log = log;
        this.name = name;
        this.stream = name.lifeStream();
        this.hash = KeyHash.hashStream(stream);
    }

    public ObjectName name() {
        return name;
    }

    /** The newest answer so far, however old, which is good enough to write under its {@link #guard}. */
    public Known known() {
        Known known = newest;
        return known != null ? known : refresh();
    }

    /** The life now. */
    public Known latest() {
        Known known = newest;
        return known != null && log.isCurrent(hash, known.through) ? known : refresh();
    }

    /** Like {@link #latest}, but it always asks. {@code through} is a replica's mark, which may trail other streams. */
    public Known refresh() {
        return resolve(ask(StreamRange.LATEST), StreamRange.LATEST);
    }

    /** The life at a committed address. */
    public Known at(long address) {
        Known known = newest;
        if (known == null || known.through < address) {
            known = latest();
        }
        return known.from <= address ? known : resolve(ask(address), address);
    }

    public Guard guard(long since) {
        return new Guard(hash, since);
    }

    /** Notes that a write has landed under a guard, which this revision had passed at {@code since}. */
    public void confirm(long revision, long since, long address) {
        Known known = newest;
        if (known != null && known.revision() == revision) {
            learn(new Known(known.life, since <= known.through ? known.from : since, address, null));
        }
    }

    /** Notes this client's own change. */
    public void onChanged(@Nullable Life life, long address) {
        learn(new Known(life, address, address, null));
    }

    /** The newest base at a committed address, or null if there never was an object, as far as history reaches. */
    public @Nullable Event baseAt(long address, boolean anew) {
        Known known = newest;
        if (anew || known == null || known.event == null || known.from > address || known.through < address) {
            known = resolve(ask(address), address);
        }
        Event event = known.event;
        while (event != null && !event.isBase()) {
            StreamRange before = new StreamRange(stream, 0, event.address() - 1, true, PAGE_EVENTS);
            for (StreamEntry entry : log.read(before, log.deadline()).await().entries()) {
                event = event.isBase() ? event : Event.read(name, entry);
            }
        }
        return event;
    }

    /** The first page of the events that are left after an address. */
    public List<Event> eventsAfter(long after, int limit) {
        for (long from = after; ; ) {
            try {
                return log
                        .read(new StreamRange(stream, from, StreamRange.LATEST, false, limit), log.deadline())
                        .await()
                        .entries()
                        .stream()
                        .map(entry -> Event.read(name, entry))
                        .toList();
            } catch (TrimmedException e) {
                from = e.trimmedThrough();
            }
        }
    }

    /** The first half of a look-up, so that many can be under way. */
    Call<StreamPage> ask(long address) {
        return log.read(new StreamRange(stream, 0, address, true, 1), log.deadline());
    }

    Known resolve(Call<StreamPage> asked, long address) {
        try {
            return learn(asked.await(), 0);
        } catch (TrimmedException first) {
            for (long trim = first.trimmedThrough(); address > trim; ) {
                try {
                    return learn(
                            log.read(new StreamRange(stream, trim, address, true, 1), log.deadline())
                                    .await(),
                            trim + 1);
                } catch (TrimmedException e) {
                    trim = e.trimmedThrough();
                }
            }
            throw tooOld(address);
        }
    }

    private Known learn(StreamPage page, long from) {
        Event event = page.entries().isEmpty()
                ? null
                : Event.read(name, page.entries().get(0));
        return learn(
                event == null
                        ? new Known(null, from, page.through(), null)
                        : new Known(event.life(), event.address(), page.through(), event));
    }

    private synchronized Known learn(Known known) {
        if (newest == null || newest.through <= known.through) {
            newest = known;
        }
        return known;
    }

    /** The whole family can be read at any later address, and none of its later steps has been trimmed. */
    public long horizon() {
        long trim = 0;
        for (String bound : List.of(name.root().lifeStream(), name.horizonStream())) {
            trim = Math.max(trim, log.bounds(bound, log.deadline()).await().trimmedThrough());
        }
        return trim;
    }

    /** Names an address that works for the whole family, since a reader does not choose which children it meets. */
    public TrimmedException tooOld(long address) {
        long trim = horizon();
        return new TrimmedException(
                "Address " + address + " is too old for '" + name.root() + "': the oldest that works is " + (trim + 1)
                        + ". To keep more history, lengthen the history window or create a named snapshot.",
                trim);
    }
}
