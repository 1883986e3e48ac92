package dev.plait.cli.internal;

import dev.plait.runtime.internal.engine.Engine;
import java.util.List;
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
        String only = key;
        ObjectHistory history = new ObjectHistory(
                plait, name, after, calls, only == null ? null : keys -> MapCommand.keyOf(keys, only, out.isJson()));
        if (history.trimmedThrough() > after) {
            out.note("History through address " + history.trimmedThrough()
                    + " has been trimmed. To keep more, lengthen the history window or create a snapshot.");
        }
        for (long count = 0; count < limit && out.isWanted(); count++) {
            List<ObjectHistory.Event> events = history.next();
            if (events.isEmpty()) {
                return;
            }
            events.forEach(one -> out.event(one.address(), one.commitMillis(), one.subject(), one.what()));
        }
    }
}
