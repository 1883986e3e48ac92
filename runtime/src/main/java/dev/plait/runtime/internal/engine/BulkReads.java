package dev.plait.runtime.internal.engine;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.check.SharedMethod;
import dev.plait.runtime.internal.object.Operation;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.txn.Attempt;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Accessor calls on many objects, with a window of remote ones in flight. */
@RequiredArgsConstructor
final class BulkReads<T, R extends @Nullable Object> {
    private static final int IN_FLIGHT = 64;

    /** So many may leave before the snapshot is known, though each that misses it is made again, on its own. */
    private static final int BEFORE_SNAPSHOT = 4;

    private final Engine engine;
    private final List<T> objects;
    private final BiFunction<? super T, Integer, R> call;

    @SuppressWarnings({"unchecked", "NullAway"}) // The lambda returns what the accessor does.
    List<R> run() {
        List<R> results = new ArrayList<>(objects.size());
        Deque<Supplier<Result>> started = new ArrayDeque<>();
        Attempt attempt = engine.transactions.current();
        while (results.size() < objects.size()) {
            int window = attempt == null || attempt.hasSnapshot() ? IN_FLIGHT : BEFORE_SNAPSHOT;
            while (started.size() < window && results.size() + started.size() < objects.size()) {
                started.add(start(results.size() + started.size()));
            }
            try {
                results.add((R) started.remove().get().deliver(objects.get(results.size())));
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new UndeclaredThrowableException(e);
            }
        }
        return results;
    }

    @SuppressWarnings("unchecked") // The stand-in is of the object's own class.
    private Supplier<Result> start(int index) {
        ObjectHandle handle = engine.handleOf(objects.get(index));
        List<Supplier<Result>> calls = new ArrayList<>(1);
        T standIn = (T) handle.type().newStandIn((proxy, method, arguments) -> {
            Operation operation = handle.type().operation(method);
            if (operation == null || operation.method().kind() != SharedMethod.Kind.ACCESSOR || !calls.isEmpty()) {
                throw misused();
            }
            calls.add(handle.startAccess(operation, arguments));
            return Recorder.PLACEHOLDERS.get(operation.method().method().getReturnType());
        });
        var unused = call.apply(standIn, index);
        if (calls.isEmpty()) {
            throw misused();
        }
        return calls.get(0);
    }

    private static PlaitException misused() {
        return new PlaitException("The lambda of readAll must call exactly one @Accessor, on its parameter.");
    }
}
