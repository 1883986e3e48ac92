package dev.plait.runtime.internal.proxy;

import org.jspecify.annotations.Nullable;

/** What every generated class implements. The odd names keep clear of the methods of the class that it extends. */
public interface SharedProxy {
    Handler plait$handler();

    void plait$bind(Handler handler);

    /** Calls a method on a plain instance or, if the method runs on the proxy, the inherited body on this. */
    @Nullable
    Object plait$invoke(int method, Object target, @Nullable Object[] arguments) throws Throwable;
}
