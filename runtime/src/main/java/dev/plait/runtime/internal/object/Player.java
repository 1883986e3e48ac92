package dev.plait.runtime.internal.object;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.runtime.PlaitException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs the methods of one object on its versions: accessors, logged entries, and a transaction's own writes. The caller
 * has the version to itself or holds its lock.
 *
 * <p>An entry is decoded whole before any of it runs, so one that cannot be applied leaves the version as it was.
 */
public final class Player {
    private final String name;
    private final ObjectClass type;
    private final Clock clock;
    private final Counters counters;
    private final long author = ThreadLocalRandom.current().nextLong();
    private final UnknownFields unknownFields;
    private final UnknownFields.Dropped dropped;
    /** Callers waiting for results, by seed: another thread may play their entry before they learn its address. */
    private final Map<Long, AtomicReference<@Nullable Result>> awaited = new ConcurrentHashMap<>();
    /** How far the current view has ever got. Only the thread that plays it back uses this. */
    private long newestPlayed;

    /** A step with its arguments, or its starting state, decoded. */
    private record Step(
            Op op, @Nullable Operation operation, @Nullable Object[] values) {}

    public Player(String name, ObjectClass type, Clock clock, Counters counters, UnknownFields unknownFields) {
        this.name = name;
        this.type = type;
        this.clock = clock;
        this.counters = counters;
        this.unknownFields = unknownFields;
        this.dropped = unknownFields.new Dropped(name);
    }

    public Op.Invocation record(Operation operation, @Nullable Object[] arguments) {
        unknownFields.requireSafe(operation);
        return operation.record(arguments, clock.instant());
    }

    public byte[] payloadOf(List<Op> ops) {
        return new Payload(author, ops).encode();
    }

    /** Has the call's result put in the returned slot when its entry is played. Follow it with {@link #forget}. */
    public AtomicReference<@Nullable Result> expect(Op.Invocation call) {
        AtomicReference<@Nullable Result> slot = new AtomicReference<>();
        awaited.put(call.seed(), slot);
        return slot;
    }

    public void forget(Op.Invocation call) {
        awaited.remove(call.seed());
    }

    public Result access(Version version, Operation operation, @Nullable Object[] arguments) {
        return run(Frame.ofAccessor(operation, clock, version.time), version, operation, arguments, true);
    }

    /** Applies a transaction's buffered step to its private version. */
    public Result speculate(Version version, Op op, boolean wanted) {
        return apply(version, decode(op), true, wanted);
    }

    /** Applies an entry; {@code current} is whether the version is the view's newest rather than a past one. */
    public void play(Version version, StreamEntry entry, boolean current) {
        Payload payload = parse(entry);
        List<Step> steps = new ArrayList<>(payload.ops().size());
        for (Op op : payload.ops()) {
            if ((op instanceof Op.Creation) != (version.state == null && steps.isEmpty())) {
                throw cannotApply(entry, "an object's first step, and no other, must create it.", null);
            }
            try {
                steps.add(decode(op));
            } catch (PlaitException e) {
                throw cannotApply(entry, String.valueOf(e.getMessage()), e);
            }
        }
        boolean first = current && entry.address() > newestPlayed;
        boolean own = current && payload.author() == author;
        try {
            for (Step step : steps) {
                play(version, step, entry.address(), first, own);
            }
        } catch (RuntimeException | Error e) {
            version.discard();
            throw e;
        }
        version.applied(entry.address());
        if (first) {
            newestPlayed = entry.address();
        }
        counters.entriesPlayed.increment();
    }

    private void play(Version version, Step step, long address, boolean first, boolean own) {
        AtomicReference<@Nullable Result> caller =
                own && step.op() instanceof Op.Invocation call ? awaited.get(call.seed()) : null;
        Result result = apply(version, step, !(own && first), caller != null);
        if (caller != null) {
            caller.compareAndSet(null, result);
        } else if (first && result.thrown() != null && step.operation() != null) {
            counters.mutatorFailures.increment();
            step.operation().reportFailure(result.thrown(), name, address, own);
        }
    }

    /** The creation in a stream's first entry, if this class may open that object. */
    public Op.Creation creationIn(StreamEntry first) {
        List<Op> ops = parse(first).ops();
        if (ops.isEmpty() || !(ops.get(0) instanceof Op.Creation creation)) {
            throw cannotApply(first, "an object's first step must create it.", null);
        }
        type.requireCompatible(name, creation.signature());
        return creation;
    }

    private Payload parse(StreamEntry entry) {
        try {
            return Payload.decode(entry.payload());
        } catch (MalformedException e) {
            throw cannotApply(entry, "it has " + e.getMessage() + ". Upgrade Plait on this client.", e);
        }
    }

    private Step decode(Op op) {
        if (op instanceof Op.Invocation call) {
            Operation operation = type.logged(call.name());
            if (operation == null) {
                throw new PlaitException(type.rawClass().getName() + " has no mutator " + call.name() + ". Upgrade this"
                        + " client or, if the method was renamed, list the old name in its aliases.");
            }
            operation.compareFingerprint(call.fingerprint(), name);
            return new Step(op, operation, operation.argumentsOf(call, dropped));
        }
        Op.Creation creation = (Op.Creation) op;
        type.requireCompatible(name, creation.signature());
        return new Step(op, null, new Object[] {type.decodeState(creation.state(), dropped)});
    }

    private Result apply(Version version, Step step, boolean replay, boolean wanted) {
        Operation operation = step.operation();
        if (operation == null) {
            version.state = step.values()[0];
            return new Result(null, null, null, false);
        }
        Op.Invocation call = (Op.Invocation) step.op();
        version.time = Frame.later(call.time(), version.time);
        Frame frame = Frame.ofMutator(operation, version.time, call.seed(), replay);
        if (!replay) {
            return run(frame, version, operation, step.values(), wanted);
        }
        type.logging().silence();
        try {
            return run(frame, version, operation, step.values(), wanted);
        } finally {
            type.logging().resume();
        }
    }

    /** An {@link Error} says nothing about the call, since another JVM might not meet it, so it is no result. */
    private Result run(
            Frame frame, Version version, Operation operation, @Nullable Object[] arguments, boolean wanted) {
        Object state = requireNonNull(version.state);
        Object value;
        try {
            value = frame.run(state, arguments);
        } catch (Error e) {
            throw e;
        } catch (Throwable e) {
            return new Result(null, e, null, frame.wasTimeRead());
        }
        if (!wanted || value == null) {
            return new Result(null, null, null, frame.wasTimeRead());
        }
        if (value == state) {
            return new Result(Result.SELF, null, null, frame.wasTimeRead());
        }
        try {
            dropped.onResult(operation);
            return new Result(operation.copyResult(value), null, null, frame.wasTimeRead());
        } catch (RuntimeException e) {
            return new Result(null, null, e, frame.wasTimeRead());
        }
    }

    private PlaitException cannotApply(StreamEntry entry, String why, @Nullable Throwable cause) {
        return new PlaitException(
                "Cannot apply the entry at address " + entry.address() + " to '" + name + "': " + why, cause);
    }
}
