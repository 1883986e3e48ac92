package dev.plait.cli.internal;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.inspect.FamilyHistory;
import dev.plait.runtime.internal.inspect.FamilyHistory.Commit;
import dev.plait.runtime.internal.inspect.FamilyHistory.Share;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Shows what has been done to an object and its children, oldest first. */
@Command(name = "history", description = "Show an object's calls with their arguments, or a map's puts and removes.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class HistoryCommand extends DataCommand {
    @Parameters(paramLabel = "NAME")
    private String name;

    @Option(names = "--after", paramLabel = "ADDRESS", description = "Begin after this address.")
    private long after;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after so many entries of the log.")
    private long limit = Long.MAX_VALUE;

    @Option(names = "--key", paramLabel = "KEY", description = "Of a map or set, show only what happened to this key.")
    private @Nullable String key;

    @Option(names = "--calls", description = "Of a map or set, show the calls on its nodes instead.")
    private boolean calls;

    private @Nullable Life life;
    private @Nullable MapHistory map;

    @Override
    void checkUsage() {
        requireAtLeast(0, "--after", after);
        requireAtLeast(0, "--limit", limit);
        if (calls && key != null) {
            throw wrongUsage("Give --calls or --key, not both.");
        }
    }

    @Override
    void run(Engine plait) {
        ObjectName root = ObjectName.root(name);
        FamilyHistory history = new FamilyHistory(plait.access(), root, after);
        if (history.trimmedThrough() > after) {
            out.note("History through address " + history.trimmedThrough()
                    + " has been trimmed. To keep more, lengthen the history window or create a snapshot.");
        }
        long count = 0;
        for (Commit commit; count < limit && out.isWanted() && (commit = history.next()) != null; ) {
            if (!Objects.equals(life, commit.life())) {
                onLife(plait, commit.life());
            }
            count += show(commit) ? 1 : 0;
        }
    }

    /** A name can have been a map at one time, and something else at another. */
    private void onLife(Plait plait, @Nullable Life next) {
        life = next;
        StoredMap stored = calls ? null : StoredMap.of(plait, name, next);
        if (stored == null && key != null && next != null) {
            throw new PlaitException("'" + name + "' is a " + next.signature().shownName()
                    + ", and --key is for maps and sets. Leave it out.");
        }
        map = stored == null
                ? null
                : new MapHistory(stored, key == null ? null : MapCommand.keyOf(stored.keys, key, out.isJson()));
    }

    /** Returns whether there was anything to show. */
    private boolean show(Commit commit) {
        boolean any = false;
        if (map != null) {
            for (Happening event : map.eventsOf(commit)) {
                out.event(commit.address(), commit.commitMillis(), name, event);
                any = true;
            }
            return any;
        }
        for (Share share : commit.shares()) {
            for (Op step : share.steps()) {
                Happening event = Happening.ofStep(step);
                if (event != null) {
                    out.event(
                            commit.address(),
                            commit.commitMillis(),
                            share.name().toString(),
                            event);
                    any = true;
                }
            }
        }
        return any;
    }
}
