package dev.plait.runtime.internal.proxy;

import org.jspecify.annotations.Nullable;

/** Receives the calls made on a proxy. Methods are known by their index in the list that made its class. */
public interface Handler {
    @Nullable
    Object handle(SharedProxy proxy, int method, @Nullable Object[] arguments) throws Throwable;
}
