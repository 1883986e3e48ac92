package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.codec.KeyOutline;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.inspect.FamilyHistory;
import dev.plait.runtime.internal.inspect.FamilyHistory.Commit;
import dev.plait.runtime.internal.inspect.FamilyHistory.Share;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What has been done to an object and its children, oldest first: its calls or, for a map or set, its puts and removes. */
final class ObjectHistory {
    /** Something that an entry did to the named object. */
    record Event(long address, long commitMillis, String subject, Happening what) {}

    private final Engine plait;
    private final String name;
    private final boolean calls;
    private final @Nullable Function<KeyOutline, byte[]> onlyKey;
    private final FamilyHistory history;

    private @Nullable Life life;
    private @Nullable MapHistory map;

    /** Takes whether to tell the calls on a map's nodes, and the one key to tell of, if any. */
    ObjectHistory(
            Engine plait, String name, long after, boolean calls, @Nullable Function<KeyOutline, byte[]> onlyKey) {
        this.plait = plait;
        this.name = name;
        this.calls = calls;
        this.onlyKey = onlyKey;
        this.history = new FamilyHistory(plait.access(), ObjectName.root(name), after);
    }

    long trimmedThrough() {
        return history.trimmedThrough();
    }

    /** The events of the next entry that has any; empty at the end. */
    List<Event> next() {
        for (Commit commit; (commit = history.next()) != null; ) {
            if (!Objects.equals(life, commit.life())) {
                onLife(commit.life());
            }
            List<Event> events = eventsOf(commit);
            if (!events.isEmpty()) {
                return events;
            }
        }
        return List.of();
    }

    /** A name can have been a map at one time, and something else at another. */
    private void onLife(@Nullable Life next) {
        life = next;
        StoredMap stored = calls ? null : StoredMap.of(plait, name, next);
        if (stored == null && onlyKey != null && next != null) {
            throw new PlaitException("'" + name + "' is a " + next.signature().shownName()
                    + ", and --key is for maps and sets. Leave it out.");
        }
        map = stored == null ? null : new MapHistory(stored, onlyKey == null ? null : onlyKey.apply(stored.keys));
    }

    private List<Event> eventsOf(Commit commit) {
        List<Event> events = new ArrayList<>();
        if (map != null) {
            map.eventsOf(commit)
                    .forEach(what -> events.add(new Event(commit.address(), commit.commitMillis(), name, what)));
            return events;
        }
        for (Share share : commit.shares()) {
            for (Op step : share.steps()) {
                Happening what = Happening.ofStep(step);
                if (what != null) {
                    events.add(new Event(
                            commit.address(),
                            commit.commitMillis(),
                            share.name().toString(),
                            what));
                }
            }
        }
        return events;
    }
}
