package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.Codec;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.check.SharedMethod;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.engine.Recorder.Recorded;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.proxy.Handler;
import dev.plait.runtime.internal.proxy.SharedProxy;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.view.Moment;
import dev.plait.runtime.internal.view.ObjectView;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** What stands behind one proxy. It sends each call to the view, the thread's transaction or the log. */
@RequiredArgsConstructor
final class ObjectHandle implements Handler {
    private static final UnaryOperator<Result> AS_IS = UnaryOperator.identity();

    final Engine engine;
    private final ObjectView view;
    /** Set for a historical view. */
    private final @Nullable Moment past;
    /** How far behind a read outside a transaction may be. */
    private final long staleNanos;
    /** Whether it came from {@code open}, and so makes the object if a transaction or snapshot did not. */
    private final boolean createsOnUse;

    private final Supplier<Object> absent = this::stateBeforeCreation;

    ObjectClass type() {
        return view.type();
    }

    @Override
    public @Nullable Object handle(SharedProxy proxy, int method, @Nullable Object[] arguments) throws Throwable {
        engine.requireUsable();
        Operation operation = view.type().operation(method);
        if (operation == null) {
            return copyOfState();
        }
        return switch (operation.method().kind()) {
            case ACCESSOR -> access(operation, arguments).deliver(proxy);
            case MUTATOR, MUTATOR_ACCESSOR -> write(proxy, record(operation, arguments), AS_IS);
            case TRANSACTIONAL -> runTransactional(proxy, operation, arguments);
        };
    }

    /** Creates the object unless it exists, from {@code initial} or, given null, its empty constructor. */
    void createIfAbsent(@Nullable Attempt attempt, @Nullable Object initial) {
        if (attempt == null) {
            view.createIfAbsent(() -> creation(initial));
        } else if (!attempt.exists(view)) {
            attempt.create(view, creation(initial));
        }
    }

    Recorded record(Operation operation, @Nullable Object[] arguments) {
        if (past != null) {
            throw new PlaitException("Cannot call " + operation + " on a historical view of '" + view.name()
                    + "', which only reads. Open the object without View.at.");
        }
        return new Recorded(operation, view.player().record(operation, arguments), operation.keys(arguments));
    }

    @Nullable
    Object writeAndDecode(Object proxy, Recorded write, Codec<?> codec) throws Throwable {
        return write(proxy, write, result -> result.decoded(codec));
    }

    CompletableFuture<@Nullable Object> writeAsync(
            Object proxy, Recorded write, boolean withResult, Callbacks callbacks) {
        requireCreated(null);
        if (write.operation().method().kind() == SharedMethod.Kind.MUTATOR) {
            return callbacks.<Outcome, @Nullable Object>submit(() -> send(write), outcome -> null);
        }
        view.load();
        AtomicReference<@Nullable Result> slot = view.player().expect(write.call());
        CompletableFuture<@Nullable Object> future =
                callbacks.<Outcome, @Nullable Object>submit(() -> send(write), outcome -> {
                    Object result = resultOf(write, outcome, slot, AS_IS).deliver(proxy);
                    return withResult ? result : null;
                });
        var unused = future.whenComplete((result, failure) -> view.player().forget(write.call()));
        return future;
    }

    @SuppressWarnings("NullAway") // It does not see that a body's result may be null.
    private @Nullable Object runTransactional(SharedProxy proxy, Operation operation, @Nullable Object[] arguments)
            throws Throwable {
        Plait.Body<@Nullable Object, Throwable> body = () -> proxy.plait$invoke(operation.index(), proxy, arguments);
        return operation.method().readOnly() ? engine.snapshot(body) : engine.transact(body);
    }

    private Result access(Operation operation, @Nullable Object[] arguments) {
        boolean takesSelf = false;
        for (int i = 0; i < arguments.length; i++) {
            // A proxy's fields are empty, and a method such as equals or compareTo would read them.
            if (arguments[i] instanceof SharedProxy other && other.plait$handler() instanceof ObjectHandle theirs) {
                boolean self = theirs.view == view && theirs.past == past;
                takesSelf |= self;
                arguments[i] = self ? this : theirs.copyOfState();
            }
        }
        if (!takesSelf) {
            return read(operation, arguments, version -> view.player().access(version, operation, arguments));
        }
        return read(operation, arguments, version -> {
            Arrays.setAll(arguments, i -> arguments[i] == this ? version.state() : arguments[i]);
            return view.player().access(version, operation, arguments);
        });
    }

    private Object copyOfState() {
        engine.requireUsable();
        return read(null, new Object[0], version -> view.type().copy(requireNonNull(version.state())));
    }

    private <R> R read(@Nullable Operation operation, @Nullable Object[] arguments, Function<Version, R> reader) {
        if (past != null) {
            return past.read(version -> reader.apply(version.orElse(absent)));
        }
        Attempt attempt = engine.transactions.current();
        if (attempt == null) {
            return view.read(staleNanos, version -> reader.apply(version.orElse(absent)));
        }
        return attempt.read(view, operation == null ? List.of() : operation.keys(arguments), absent, reader);
    }

    private @Nullable Object write(Object proxy, Recorded write, UnaryOperator<Result> finish) throws Throwable {
        Recorder.requireNotRecording(write.operation());
        Attempt attempt = engine.transactions.current();
        boolean blind = write.operation().method().kind() == SharedMethod.Kind.MUTATOR;
        requireCreated(attempt);
        if (attempt != null) {
            if (blind) {
                attempt.write(view, write.call(), write.keys());
                return null;
            }
            return attempt.readAndWrite(view, write.call(), write.keys(), absent, finish)
                    .deliver(proxy);
        }
        if (blind) {
            send(write).await();
            return null;
        }
        view.load();
        AtomicReference<@Nullable Result> slot = view.player().expect(write.call());
        try {
            return resultOf(write, send(write).await(), slot, finish).deliver(proxy);
        } finally {
            view.player().forget(write.call());
        }
    }

    private Call<Outcome> send(Recorded write) {
        Write part = view.writeOf(List.of(write.call()), write.keys());
        return engine.log.append(Proposal.unconditional(List.of(part)), engine.log.deadline());
    }

    /** The entry has landed, so no failure from here on may pass for one that wrote nothing. */
    private Result resultOf(
            Recorded write, Outcome outcome, AtomicReference<@Nullable Result> slot, UnaryOperator<Result> finish) {
        long address = ((Outcome.Committed) outcome).address();
        RuntimeException failure = null;
        try {
            if (slot.get() == null) {
                view.playThrough(address);
            }
        } catch (RuntimeException e) {
            failure = e;
        }
        Result played = slot.get();
        Result result = played == null ? null : finish.apply(played);
        if (result != null && result.lost() == null) {
            return result;
        }
        Throwable cause = result != null ? result.lost() : failure;
        OutcomeUnknownException unknown = new OutcomeUnknownException(
                write.operation() + " was written to '" + view.name() + "' at address " + address
                        + ", so do not repeat it, but its result could not be had: " + cause,
                ClientLog.tokenOf(address));
        unknown.initCause(cause);
        throw unknown;
    }

    /** An object opened in a snapshot, or in a transaction that did not commit, may still not exist. */
    private void requireCreated(@Nullable Attempt attempt) {
        if ((attempt != null && attempt.creates(view)) || view.birth() != null) {
            return;
        }
        if (!createsOnUse) {
            throw neverCreated();
        }
        createIfAbsent(attempt, null);
    }

    private Op.Creation creation(@Nullable Object initial) {
        if (initial == null && !view.type().hasEmptyConstructor()) {
            throw noEmptyConstructor();
        }
        return view.type().creation(initial);
    }

    /** An object that {@code open} makes is as good as always there. One made from a given state is not. */
    private Object stateBeforeCreation() {
        ObjectView.Birth birth = view.birth();
        if ((birth == null ? createsOnUse : !birth.given()) && view.type().hasEmptyConstructor()) {
            return view.type().newState();
        }
        if (birth == null) {
            throw createsOnUse ? noEmptyConstructor() : neverCreated();
        }
        Attempt attempt = past == null ? engine.transactions.current() : null;
        if (attempt != null) {
            throw attempt.bornLater(view);
        }
        throw new PlaitException("'" + view.name() + "' did not exist yet: it was created at address " + birth.address()
                + ". Read it at that address or a later one.");
    }

    private PlaitException noEmptyConstructor() {
        return new PlaitException("There is no object '" + view.name() + "', and "
                + view.type().rawClass().getName() + " has no empty constructor to make one with. Use create(name,"
                + " initial), or find.");
    }

    private PlaitException neverCreated() {
        return new PlaitException("There is no object '" + view.name() + "': the transaction that created it has not"
                + " committed. Create it again.");
    }
}
