package dev.plait.runtime.internal.watch;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import lombok.RequiredArgsConstructor;

/** Finds out whether a stretch that is not whole lacks anything of a subject. */
@RequiredArgsConstructor
public final class Gaps {
    private final LogAccess log;

    /** Returns the address to go on from, or 0 if nothing is missing right after {@code after}. */
    public long find(String subject, long after, Stretch stretch) {
        if (subject.equals(Subjects.WHOLE_LOG)) {
            long next = stretch.entries().stream()
                    .filter(entry -> !Stretch.hasLostParts(entry))
                    .mapToLong(Entry::address)
                    .findFirst()
                    .orElse(stretch.through() + 1);
            return next > after + 1 ? next - 1 : 0;
        }
        ObjectName object = subject.startsWith("object:") ? ObjectName.owning(subject) : null;
        long trim = object == null
                ? log.bounds(subject, log.deadline()).await().trimmedThrough()
                : new Lifeline(log, object).horizon();
        if (trim <= after) {
            return 0;
        }
        // An object's state can be read only beyond its horizon.
        return object == null ? trim : trim + 1;
    }
}
