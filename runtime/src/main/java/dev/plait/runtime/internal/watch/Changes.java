package dev.plait.runtime.internal.watch;

import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.runtime.Change;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Payload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Turns one watch's entries into what they did to objects. It belongs to one thread at a time. */
@RequiredArgsConstructor
public final class Changes {
    private static final int MAX_LINES = 1024;

    private final LogAccess log;
    private final Codecs codecs;
    private final Map<ObjectName, Lifeline> lines = new HashMap<>();

    /** Returns null if the entry did nothing to the streams that are wanted. */
    public @Nullable Change of(Entry entry, Predicate<String> wanted) {
        List<Change.Step> steps = new ArrayList<>();
        for (Part part : entry.parts()) {
            ObjectName name = ObjectName.owning(part.stream());
            if (part.kind() == Part.Kind.DATA
                    && name != null
                    && part.stream().equals(name.stream())
                    && wanted.test(part.stream())) {
                List<String> path = List.of(name.full().split("\0", -1));
                for (Op op : opsOf(name, part, entry.address())) {
                    if (!(op instanceof Op.Adoption)) {
                        steps.add(new LoggedStep(path, op));
                    }
                }
            }
        }
        return steps.isEmpty()
                ? null
                : new Change(entry.address(), Instant.ofEpochMilli(entry.commitMillis()), List.copyOf(steps));
    }

    /** An asynchronous write that landed after its object had gone is void. */
    private List<Op> opsOf(ObjectName name, Part part, long address) {
        Payload payload;
        try {
            payload = Payload.decode(part.payload());
        } catch (MalformedException e) {
            throw new PlaitException(
                    "The entry at address " + address + " of '" + name + "' has " + e.getMessage() + ". Upgrade Plait.",
                    e);
        }
        if (payload.revision() == 0) {
            return payload.ops();
        } else if (lines.size() >= MAX_LINES) {
            lines.clear();
        }
        Lifeline line = lines.computeIfAbsent(name, absent -> new Lifeline(log, name));
        return line.at(address).revision() == payload.revision() ? payload.ops() : List.of();
    }

    @RequiredArgsConstructor
    private final class LoggedStep implements Change.Step {
        private final List<String> path;
        private final Op op;

        @Override
        public List<String> path() {
            return path;
        }

        @Override
        public Change.Kind kind() {
            if (op instanceof Op.Invocation) {
                return Change.Kind.CALL;
            } else if (op instanceof Op.Creation) {
                return Change.Kind.CREATION;
            } else if (op instanceof Op.Deletion) {
                return Change.Kind.DELETION;
            }
            return op instanceof Op.Renewal ? Change.Kind.RENEWAL : Change.Kind.ROLLBACK;
        }

        @Override
        public String method() {
            return op instanceof Op.Invocation call ? call.name() : "";
        }

        @Override
        public int argumentCount() {
            return arguments().size();
        }

        @Override
        @SuppressWarnings("unchecked") // The codec was made for that very type.
        public <T> @Nullable T argument(int index, TypeToken<T> type) {
            return (T) codecs.values(type.type()).decode(arguments().get(index), unknown -> {});
        }

        private List<byte[]> arguments() {
            return op instanceof Op.Invocation call ? call.arguments() : List.of();
        }

        @Override
        public String toString() {
            return String.join("/", path) + " " + (op instanceof Op.Invocation ? method() : kind());
        }
    }
}
