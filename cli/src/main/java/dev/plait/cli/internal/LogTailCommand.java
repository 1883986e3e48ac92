package dev.plait.cli.internal;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.codec.Documents;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.inspect.FamilyHistory;
import dev.plait.runtime.internal.life.Event;
import dev.plait.runtime.internal.life.ObjectName;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Shows the log as it is, so a write that went to an object after its renewal shows too, though it had no effect. */
@Command(name = "tail", description = "Show the newest entries of the log, of all streams.")
public final class LogTailCommand extends DataCommand {
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The commands under {@code plait log}. */
    @Command(name = "log", description = "Look at the log itself.", subcommands = LogTailCommand.class)
    public static final class Group {}

    @Option(
            names = {"-n", "--entries"},
            paramLabel = "N",
            description = "How many addresses to go back (default: ${DEFAULT-VALUE}).")
    private long count = 10;

    @Option(
            names = {"-f", "--follow"},
            description = "Go on showing entries as they are committed.")
    private boolean follow;

    @Override
    void checkUsage() {
        requireAtLeast(0, "-n", count);
    }

    @Override
    void run(Engine plait) {
        LogAccess log = plait.access();
        long mark = plait.address();
        long next = Math.max(0, mark - count) + 1;
        while (true) {
            long trimmed = 0;
            for (; next <= mark && out.isWanted(); next++) {
                try {
                    show(log.read(next, log.deadline()).await());
                } catch (TrimmedException e) {
                    trimmed++;
                }
            }
            out.flush();
            if (trimmed > 0) {
                out.note(trimmed + " of these entries have been trimmed, and are left out.");
            }
            if (!follow || !out.isWanted()) {
                return;
            }
            log.pause(POLL_NANOS);
            mark = plait.address();
        }
    }

    private void show(Entry entry) {
        for (Part part : entry.parts()) {
            for (Happening event : eventsOf(entry, part)) {
                out.event(entry.address(), entry.commitMillis(), part.stream().replace('\0', '/'), event);
            }
        }
    }

    private static List<Happening> eventsOf(Entry entry, Part part) {
        ObjectName owner = ObjectName.owning(part.stream());
        byte[] payload = part.payload();
        if (part.kind() == Part.Kind.TRIM) {
            return List.of(Happening.of("trim", "through", part.trimThrough()));
        } else if (owner != null && owner.stream().equals(part.stream())) {
            return FamilyHistory.decode(owner, entry.address(), payload).ops().stream()
                    .map(step -> Objects.requireNonNullElse(Happening.ofStep(step), Happening.of("adopt")))
                    .toList();
        } else if (owner != null && owner.lifeStream().equals(part.stream())) {
            Event event =
                    Event.read(owner, new StreamEntry(entry.address(), entry.origin(), entry.commitMillis(), payload));
            return List.of(Happening.of(event.kind().name().toLowerCase(Locale.ROOT), "at", event.position()));
        } else if (part.stream().startsWith("object.")) {
            return List.of(Happening.of("append", "bytes", payload.length));
        }
        return List.of(Happening.of("append", "data", Documents.ofRaw(payload)));
    }
}
