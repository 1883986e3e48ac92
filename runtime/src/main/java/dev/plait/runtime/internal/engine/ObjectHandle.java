package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.Codec;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Recorder.Recorded;
import dev.plait.runtime.internal.object.Key;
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
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What stands behind one proxy. It sends each call to the view, the thread's transaction or the log. */
final class ObjectHandle implements Handler {
    final Engine engine;
    final ObjectView view;
    final Placement placement;
    final Binding binding;
    final @Nullable RemoteReads remote;

    /** Set for a historical view. */
    final @Nullable Moment past;

    private final SingleWrites writes;

    /** See {@link Binding} for the last three. */
    ObjectHandle(
            Engine engine,
            ObjectView view,
            Placement placement,
            long pin,
            boolean createsOnUse,
            @Nullable ObjectHandle parent) {
        this.engine = engine;
        this.view = view;
        this.placement = placement;
        this.past = placement.past() == null
                ? null
                : new Moment(view, placement.past().addressOf(view.line().name()));
        this.binding = new Binding(engine, view, past != null, pin, createsOnUse, parent);
        this.remote = placement.remote() ? new RemoteReads(engine.log, view, binding) : null;
        this.writes = new SingleWrites(engine.log, view, binding, remote);
    }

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
            case ACCESSOR ->
                (remote == null
                                ? access(operation, arguments)
                                : startAccess(operation, arguments).get())
                        .deliver(proxy);
            case MUTATOR, MUTATOR_ACCESSOR -> write(proxy, record(operation, arguments), UnaryOperator.identity());
            case TRANSACTIONAL -> runTransactional(proxy, operation, arguments);
        };
    }

    /** The transaction that a call is part of. A historical view is in none. */
    @Nullable
    Attempt attempt() {
        return past == null ? engine.transactions.current() : null;
    }

    Recorded record(Operation operation, @Nullable Object[] arguments) {
        if (operation.isLogged()) {
            requirePresent("call " + operation + " on");
        }
        return new Recorded(
                operation,
                view.player().record(operation, arguments, engine.log.random().nextLong()),
                operation.keys(arguments));
    }

    void requirePresent(String action) {
        if (past != null) {
            throw new PlaitException("Cannot " + action + " a historical view of '"
                    + view.line().name().root() + "', which only reads. Open the object without View.at.");
        }
    }

    /** Notes in the transaction that this object gains a child. */
    void adopt(Attempt attempt) {
        binding.prepareWrite(attempt);
        attempt.write(view, new Op.Adoption(), List.of(Key.CHILDREN));
    }

    @Nullable
    Object writeAndDecode(Object proxy, Recorded write, Codec<?> codec) throws Throwable {
        return write(proxy, write, result -> result.decoded(codec));
    }

    CompletableFuture<@Nullable Object> writeAsync(
            Object proxy, Recorded write, boolean withResult, Callbacks callbacks) {
        return writes.appendAsync(proxy, write, withResult, callbacks);
    }

    /** Sends an accessor's call, if it goes to a server. The supplier waits for it, or else makes it. */
    Supplier<Result> startAccess(Operation operation, @Nullable Object[] arguments) {
        Attempt attempt = attempt();
        // Nothing can send the Object that equals takes.
        if (remote == null
                || (attempt != null && attempt.replaces(view))
                || operation.method().method().getName().equals("equals")) {
            return () -> access(operation, arguments);
        }
        return remote.start(attempt, past == null ? StreamRange.LATEST : past.address(), record(operation, arguments));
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
            @Nullable Object[] own = arguments.clone();
            Arrays.setAll(own, i -> own[i] == this ? version.state() : own[i]);
            return view.player().access(version, operation, own);
        });
    }

    /** It may outlive the view, so nothing of it stays in the log. */
    private Object copyOfState() {
        engine.requireUsable();
        return read(null, new Object[0], version -> view.type().detachedCopy(requireNonNull(version.state())));
    }

    private <R> R read(@Nullable Operation operation, @Nullable Object[] arguments, Function<Version, R> reader) {
        Attempt attempt = attempt();
        if (attempt != null) {
            List<Key> keys = operation == null ? List.of() : operation.keys(arguments);
            return view.reloadingIfLost(() -> attempt.read(view, keys, binding, reader));
        }
        Function<Version, R> checked = version -> {
            binding.check(version.revision());
            return reader.apply(version.state() != null ? version : version.orElse(binding::absent));
        };
        return view.reloadingIfLost(
                () -> past != null ? past.read(checked) : view.read(placement.staleNanos(), checked));
    }

    private @Nullable Object write(Object proxy, Recorded write, UnaryOperator<Result> finish) throws Throwable {
        Recorder.requireNotRecording(write.operation());
        Attempt attempt = engine.transactions.current();
        if (attempt == null && write.isBlind()) {
            var unused = writes.append(write);
            return null;
        } else if (attempt == null) {
            return writes.appendForResult(write, finish).deliver(proxy);
        }
        attempt.requireRoomFor(view.line(), write.call());
        binding.prepareWrite(attempt);
        if (write.isBlind()) {
            attempt.write(view, write.call(), write.keys());
            return null;
        } else if (remote == null || attempt.replaces(view)) {
            return view.reloadingIfLost(() -> attempt.readAndWrite(view, write.call(), write.keys(), binding, finish))
                    .deliver(proxy);
        }
        attempt.dependOn(view.line(), write.keys());
        Result result =
                finish.apply(remote.start(attempt, attempt.snapshot(), write).get());
        if (result.lost() == null) {
            attempt.write(view, write.call(), write.keys());
        }
        return result.deliver(proxy);
    }
}
