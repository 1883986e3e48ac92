package dev.plait.runtime.internal.engine;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.check.SharedMethod;
import dev.plait.runtime.internal.object.Key;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import dev.plait.runtime.internal.proxy.Handler;
import dev.plait.runtime.internal.proxy.SharedProxy;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** The stand-in that an asynchronous call's lambda gets. It notes the call, and nothing is sent until all is well. */
@RequiredArgsConstructor
final class Recorder implements Handler {
    private static final ThreadLocal<@Nullable Recorder> CURRENT = new ThreadLocal<>();
    private static final String RULE =
            "The lambda of an asynchronous call must call exactly one @Mutator or @MutatorAccessor, on its parameter";
    /** Numbers that arithmetic does not leave as they are, as it often does zero. Other results are null. */
    static final Map<Class<?>, Object> PLACEHOLDERS = Map.of(
            boolean.class,
            false,
            char.class,
            (char) 0x7a6b,
            byte.class,
            (byte) 0x7b,
            short.class,
            (short) 0x7a6b,
            int.class,
            0x7a6b5c4d,
            long.class,
            0x7a6b5c4d3e2f1a0bL,
            float.class,
            1234567.9f,
            double.class,
            123456789012.3456);

    private final ObjectHandle handle;
    private @Nullable Recorded recorded;
    private @Nullable Object placeholder;

    /** A call that is ready to send. */
    record Recorded(Operation operation, Op.Invocation call, List<Key> keys) {
        boolean isBlind() {
            return operation.method().kind() == SharedMethod.Kind.MUTATOR;
        }
    }

    /** A lambda that used the real object by mistake would write at once, and then be refused. */
    static void requireNotRecording(Operation operation) {
        if (CURRENT.get() != null) {
            throw new PlaitException(RULE + ", and this one calls " + operation + " on another reference.");
        }
    }

    /** Runs the lambda on a stand-in; if {@code returnsResult}, it must hand back what the stand-in gave it. */
    Recorded record(Function<Object, @Nullable Object> lambda, boolean returnsResult) {
        Recorder outer = CURRENT.get();
        Object returned;
        CURRENT.set(this);
        try {
            returned = lambda.apply(handle.type().newStandIn(this));
        } finally {
            CURRENT.set(outer);
        }
        if (recorded == null) {
            throw new PlaitException(RULE + ", and this one calls none.");
        }
        if (returnsResult
                && (recorded.operation().method().method().getReturnType() == void.class
                        || !Objects.equals(returned, placeholder))) {
            throw new PlaitException(
                    "The lambda of callAsync must return the result of " + recorded.operation()
                            + " as it is, since that is not known yet. Use thenApply on the future, or runAsync for no result.");
        }
        return recorded;
    }

    @Override
    public @Nullable Object handle(SharedProxy proxy, int method, @Nullable Object[] arguments) {
        Operation operation = handle.type().operation(method);
        if (operation == null || !operation.isLogged() || recorded != null || CURRENT.get() != this) {
            throw new PlaitException(RULE + ", and this one " + (recorded == null ? "calls " : "also calls ")
                    + (operation == null ? "fork" : operation) + ". Use transact to combine calls.");
        }
        recorded = handle.record(operation, arguments);
        placeholder = PLACEHOLDERS.get(operation.method().method().getReturnType());
        return placeholder;
    }
}
