package dev.plait.txn;

import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** A client whose appends to one kind of stream pass through a fault. */
final class FaultyLog {
    /** Gets the entry, and the way to really append it. */
    interface Fault {
        long append(Append entry, LongSupplier really);
    }

    static final Fault NONE = (entry, really) -> really.getAsLong();

    final Plait client;
    private volatile String role = "";
    private volatile Fault fault = NONE;

    FaultyLog(Plait real) {
        Log log = proxy(Log.class, (self, method, arguments) -> {
            if (!method.getName().startsWith("append")) {
                return call(real.log(), method, arguments);
            }
            Append entry = (Append) arguments[0];
            Fault due = entry.parts().keySet().stream().anyMatch(name -> name.contains(":" + role)) ? fault : NONE;
            long address = due.append(entry, () -> real.log().append(entry));
            return method.getName().equals("append") ? (Object) address : CompletableFuture.completedFuture(address);
        });
        client = proxy(
                Plait.class,
                (self, method, arguments) -> method.getName().equals("log") ? log : call(real, method, arguments));
    }

    void on(String streamRole, Fault next) {
        role = streamRole;
        fault = next;
    }

    void refuse(String streamRole, Supplier<PlaitException> failure) {
        on(streamRole, (entry, really) -> {
            throw failure.get();
        });
    }

    void cut() {
        refuse("", () -> new UnavailableException("The cable is cut."));
    }

    void heal() {
        fault = NONE;
    }

    static boolean isHeartbeat(Append entry) {
        return entry.parts().values().iterator().next().length < 22;
    }

    private static <T> T proxy(Class<T> type, java.lang.reflect.InvocationHandler handler) {
        return type.cast(
                java.lang.reflect.Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static Object call(Object target, java.lang.reflect.Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (java.lang.reflect.InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
