package dev.plait.testkit.internal.check;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.codec.StateCodec;
import dev.plait.runtime.internal.codec.UnknownField;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.UnknownFields;
import dev.plait.runtime.internal.object.Version;
import dev.plait.testkit.TestClock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One reader's copy of the object. What no reader could get past is thrown as a {@link Violation}. */
final class Replica {
    private static final long AUTHOR = 1;

    private final Subject subject;
    private final TestClock clock = new TestClock(Instant.EPOCH);
    private final Player player;
    private Version version;

    Replica(Subject subject, Op.Creation start) {
        this(subject, new Version(subject.type));
        replay(start);
    }

    private Replica(Subject subject, Version version) {
        this.subject = subject;
        this.player = new Player(subject.toString(), subject.type, AUTHOR, clock, new Counters(), new UnknownFields());
        this.version = version;
    }

    Call prepare(Operation operation, @Nullable Object[] arguments, Instant time, long seed) {
        clock.set(time);
        return new Call(
                operation, arguments, time, operation.isLogged() ? player.record(operation, arguments, seed) : null);
    }

    Result run(Call call) {
        clock.set(call.time());
        Op entry = call.entry();
        return checked(() -> entry == null
                ? player.access(version, call.operation(), call.arguments())
                : player.speculate(version, entry, Player.Want.COPY));
    }

    void replay(Op step) {
        checked(() -> player.speculate(version, step, Player.Want.NOTHING));
    }

    /** Runs it as the client that made the call does, for which it is no replay. */
    Result runAsCaller(Call call) {
        Op.Invocation entry = call.entry();
        if (entry == null) {
            return run(call);
        }
        AtomicReference<@Nullable Result> slot = player.expect(entry);
        byte[] payload = player.payloadOf(0, List.of(entry)).encode();
        return checked(() -> {
            player.play(
                    version, new StreamEntry(version.address() + 1, new Origin(1, AUTHOR, 0), 0, payload), true, null);
            return requireNonNull(slot.get());
        });
    }

    Object state() {
        return requireNonNull(version.state());
    }

    StateCodec.Image image() {
        return stored(() -> subject.type.stateCodec().image(state()));
    }

    long digest() {
        return stored(() -> subject.type.stateCodec().digest(state()));
    }

    /** Replaces the state with that of a checkpoint. */
    void load(byte[] checkpoint) {
        version.restore(
                stored(() -> player.decodeState(checkpoint)), version.revision(), version.time(), version.ledger());
    }

    @Nullable
    UnknownField unknownField() {
        return player.unknownField();
    }

    /** A copy such as a transaction gets. */
    Replica fork() {
        try {
            return new Replica(subject, version.copy());
        } catch (PlaitException e) {
            throw new Violation("cannot be copied", String.valueOf(e.getMessage()), e);
        }
    }

    private static Result checked(Supplier<Result> call) {
        Result result;
        try {
            result = call.get();
        } catch (Error e) {
            throw new Violation(
                    "throws an Error",
                    "The last call threw " + e + ". After a mutator does that, the object cannot be read. Refuse the"
                            + " call with an exception or, if no caller would make it, narrow the values(...).",
                    e);
        }
        RuntimeException lost = result.lost();
        if (lost != null) {
            throw new Violation("returns what no caller can get", String.valueOf(lost.getMessage()), lost);
        }
        return result;
    }

    private static <R> R stored(Supplier<R> work) {
        try {
            return work.get();
        } catch (CodecException e) {
            throw new Violation("does not survive a checkpoint", String.valueOf(e.getMessage()), e);
        }
    }
}
