package dev.plait.runtime.internal.object;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.bytes.PagedReads;
import dev.plait.runtime.internal.bytes.Pager;
import dev.plait.runtime.internal.bytes.Paging;
import dev.plait.runtime.internal.codec.UnknownField;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs the methods of one object on its versions: accessors, logged entries, and a transaction's own writes. The caller
 * has the version to itself or holds its lock.
 *
 * <p>An entry is decoded whole before any of it runs, so one that cannot be applied leaves the version as it was.
 */
public final class Player {
    /** The form in which a caller wants a method's result. */
    public enum Want {
        NOTHING,
        COPY,
        BYTES
    }

    private final String name;
    private final ObjectClass type;
    private final Clock clock;
    private final Counters counters;
    private final long author;
    private final UnknownFields unknownFields;
    private final UnknownFields.Dropped dropped;

    /** Callers waiting for results, by seed: another thread may play their entry before they learn its address. */
    private final Map<Long, AtomicReference<@Nullable Result>> awaited = new ConcurrentHashMap<>();

    /** How far the current view has ever got. Only the thread that plays it back uses this. */
    private long newestPlayed;

    /** A step with its arguments, or its starting state, decoded. */
    private record Step(
            Op op, @Nullable Operation operation, @Nullable Object[] values, boolean otherBody) {}

    public Player(
            String name, ObjectClass type, long author, Clock clock, Counters counters, UnknownFields unknownFields) {
        this.name = name;
        this.type = type;
        this.author = author;
        this.clock = clock;
        this.counters = counters;
        this.unknownFields = unknownFields;
        this.dropped = unknownFields.new Dropped(name);
    }

    public Op.Invocation record(Operation operation, @Nullable Object[] arguments, long seed) {
        if (operation.isLogged()) {
            unknownFields.requireSafe(operation);
        }
        return operation.record(arguments, clock.instant(), seed);
    }

    /** See {@link Payload} for the revision. */
    public Payload payloadOf(long revision, List<Op> ops) {
        return new Payload(author, type.code(), revision, ops);
    }

    /** A stored field that this version of the class lacks, if it has met one. */
    public @Nullable UnknownField unknownField() {
        return dropped.any();
    }

    public Object decodeState(byte[] bytes) {
        return type.stateCodec().decode(bytes, dropped);
    }

    /** Decodes what a server made of a result with {@link Want#BYTES}. */
    public @Nullable Object decodeResult(Operation operation, byte[] bytes) {
        Object value = operation.decodeResult(bytes, dropped);
        dropped.onResult(operation);
        return value;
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
        return run(Frame.ofAccessor(operation, clock, version.time), version, operation, arguments, Want.COPY);
    }

    /** Whether the step is an accessor's call, and so needs no private version. */
    public boolean onlyReads(Op op) {
        return op instanceof Op.Invocation call && !operationOf(call).isLogged();
    }

    /** Whether the step is a call that is confined to some keys. */
    public boolean isKeyed(Op op) {
        return op instanceof Op.Invocation call
                && !operationOf(call).keyCodecs().isEmpty();
    }

    /** Applies a step that is not in the log to a private version, or runs an accessor's call on any. */
    public Result speculate(Version version, Op op, Want want) {
        return apply(version, decode(op), true, want);
    }

    /**
     * Applies an entry.
     *
     * @param current whether the version is the view's newest rather than a past one
     * @param pager if large bytes are to be left in the log
     */
    public void play(Version version, StreamEntry entry, boolean current, @Nullable Pager pager) {
        Payload payload = parse(entry);
        boolean isVoid = payload.revision() != 0 && payload.revision() != version.revision;
        List<Step> steps = new ArrayList<>(payload.ops().size());
        long stored = 0;
        long heap;
        try (Paging paging = new Paging(pager, entry.payload(), List.of(entry.address()), Integer.MAX_VALUE)) {
            for (Op op : isVoid ? List.<Op>of() : payload.ops()) {
                steps.add(decode(op, entry, version.state != null || !steps.isEmpty()));
                stored += Payload.dataBytes(op);
            }
            heap = paging.heapBytes(stored);
        }
        boolean first = current && entry.address() > newestPlayed;
        boolean own = current && payload.author() == author;
        boolean otherBody = false;
        PagedReads paged = PagedReads.ofThread();
        long pagedBefore = paged.bytes();
        try {
            for (Step step : steps) {
                play(version, step, entry.address(), first, own);
                otherBody |= step.otherBody();
            }
        } catch (RuntimeException | Error e) {
            version.discard();
            throw e;
        }
        // What a mutator has read back from the log, it may have kept.
        heap += paged.bytes() - pagedBefore;
        version.ledger = version.ledger.after(
                entry.payload().length, payload.code(), otherBody ? version.time : null, stored, heap);
        version.applied(entry.address());
        if (first) {
            newestPlayed = entry.address();
        }
        counters.entriesPlayed.increment();
    }

    private void play(Version version, Step step, long address, boolean first, boolean own) {
        AtomicReference<@Nullable Result> caller =
                own && step.op() instanceof Op.Invocation call ? awaited.get(call.seed()) : null;
        Result result = apply(version, step, !(own && first), caller != null ? Want.COPY : Want.NOTHING);
        if (caller != null) {
            caller.compareAndSet(null, result);
        } else if (first && result.thrown() != null && step.operation() != null) {
            counters.mutatorFailures.increment();
            step.operation().reportFailure(result.thrown(), name, address, own);
        }
    }

    private Payload parse(StreamEntry entry) {
        try {
            return Payload.decode(entry.payload());
        } catch (MalformedException e) {
            throw cannotApply(entry, "it has " + e.getMessage() + ". Upgrade Plait on this client.", e);
        }
    }

    private Step decode(Op op, StreamEntry entry, boolean exists) {
        if (op instanceof Op.Reversion) {
            throw cannotApply(entry, "it rolls the object back.", null);
        } else if (!exists && !(op instanceof Op.Creation || op instanceof Op.Deletion)) {
            throw cannotApply(entry, "an object's first step must create it.", null);
        }
        try {
            return decode(op);
        } catch (PlaitException e) {
            throw cannotApply(entry, String.valueOf(e.getMessage()), e);
        }
    }

    private Step decode(Op op) {
        if (op instanceof Op.Invocation call) {
            Operation operation = operationOf(call);
            boolean otherBody = operation.compareFingerprint(call.fingerprint(), name);
            return new Step(op, operation, operation.argumentsOf(call, dropped), otherBody);
        } else if (op instanceof Op.Creation creation) {
            type.requireRelated(name, creation.life().signature());
            return new Step(op, null, new Object[] {decodeState(creation.state())}, false);
        }
        return new Step(op, null, new Object[1], false);
    }

    private Operation operationOf(Op.Invocation call) {
        Operation operation = type.named(call.name());
        if (operation == null) {
            throw new PlaitException(
                    type.rawClass().getName() + " has no mutator or accessor " + call.name() + ". Upgrade this"
                            + " client or the deployed class or, if the method was renamed, list the old name in its aliases.");
        }
        return operation;
    }

    private Result apply(Version version, Step step, boolean replay, Want want) {
        Operation operation = step.operation();
        if (operation == null) {
            if (step.op() instanceof Op.Renewal renewal) {
                version.revision = renewal.life().revision();
            } else if (step.op() instanceof Op.Change change) {
                version.state = step.values()[0];
                version.revision = Life.revisionOf(change.life());
                version.time = Instant.MIN;
                version.ledger = Ledger.EMPTY;
            }
            return new Result(null, null, null, false);
        }
        Op.Invocation call = (Op.Invocation) step.op();
        if (!operation.isLogged()) {
            Frame frame = Frame.ofAccessor(operation, Clock.fixed(call.time(), ZoneOffset.UTC), version.time);
            return run(frame, version, operation, step.values(), want);
        }
        version.time = Frame.later(call.time(), version.time);
        Frame frame = Frame.ofMutator(operation, version.time, call.seed(), replay);
        if (!replay) {
            return run(frame, version, operation, step.values(), want);
        }
        type.logging().silence();
        try {
            return run(frame, version, operation, step.values(), want);
        } finally {
            type.logging().resume();
        }
    }

    /** An {@link Error} says nothing about the call, since another JVM might not meet it, so it is no result. */
    private Result run(Frame frame, Version version, Operation operation, @Nullable Object[] arguments, Want want) {
        Object state = requireNonNull(version.state);
        Object value;
        try {
            value = frame.run(state, arguments);
        } catch (Error e) {
            throw e;
        } catch (Throwable e) {
            return new Result(null, e, null, frame.wasTimeRead());
        }
        if (want == Want.NOTHING || value == null) {
            return new Result(null, null, null, frame.wasTimeRead());
        }
        if (value == state) {
            return new Result(Result.SELF, null, null, frame.wasTimeRead());
        }
        try {
            dropped.onResult(operation);
            Object result = want == Want.BYTES ? operation.encodeResult(value) : operation.copyResult(value);
            return new Result(result, null, null, frame.wasTimeRead());
        } catch (RuntimeException e) {
            return new Result(null, null, e, frame.wasTimeRead());
        }
    }

    private PlaitException cannotApply(StreamEntry entry, String why, @Nullable Throwable cause) {
        return new UnplayableException(
                "Cannot apply the entry at address " + entry.address() + " to '" + name + "': " + why, cause);
    }
}
