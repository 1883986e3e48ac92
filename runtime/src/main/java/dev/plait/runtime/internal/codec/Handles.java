package dev.plait.runtime.internal.codec;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.internal.proxy.SharedProxy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** Recognises the objects that stand for something outside the state: the client, shared objects and loggers. */
public final class Handles {
    private static final ClassValue<Boolean> ANNOTATED = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            if (Types.isJdk(type)) {
                return false;
            }
            for (Method method : type.getDeclaredMethods()) {
                if (method.isAnnotationPresent(Accessor.class)
                        || method.isAnnotationPresent(Mutator.class)
                        || method.isAnnotationPresent(MutatorAccessor.class)
                        || method.isAnnotationPresent(TransactionalMethod.class)) {
                    return true;
                }
            }
            return (type.getSuperclass() != null && get(type.getSuperclass()))
                    || Arrays.stream(type.getInterfaces()).anyMatch(this::get);
        }
    };

    private Handles() {}

    /** Whether the class declares or inherits an annotated method. */
    public static boolean isAnnotated(Class<?> type) {
        return ANNOTATED.get(type);
    }

    /** Whether the type is the client, its log, or one of the built-in shared collections. */
    public static boolean isPlaitApi(Class<?> type) {
        String name = type.getName();
        return name.equals("dev.plait.runtime.Plait")
                || name.equals("dev.plait.runtime.Log")
                || name.equals("dev.plait.runtime.Children")
                || name.equals("dev.plait.runtime.NamedSnapshots")
                || name.equals("dev.plait.runtime.Transaction")
                || (name.startsWith("dev.plait.objects.Shared")
                        && name.indexOf('$') < 0
                        && Modifier.isPublic(type.getModifiers()));
    }

    /** Whether a copy must refer to the very same instance. */
    static boolean isHandle(Class<?> type) {
        for (Class<?> implemented : type.getInterfaces()) {
            if (isPlaitApi(implemented)) {
                return true;
            }
        }
        return isPlaitApi(type) || SharedProxy.class.isAssignableFrom(type) || isLogger(type);
    }

    public static boolean isLogger(Class<?> type) {
        return org.slf4j.Logger.class.isAssignableFrom(type)
                || System.Logger.class.isAssignableFrom(type)
                || type.getName().equals("java.util.logging.Logger");
    }
}
