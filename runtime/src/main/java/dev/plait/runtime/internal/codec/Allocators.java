package dev.plait.runtime.internal.codec;

import java.lang.reflect.Constructor;

/** Makes instances as deserialization does, without running their constructors. */
public final class Allocators {
    private Allocators() {}

    /** A constructor of no arguments that leaves every field of the class empty. */
    public static Constructor<?> of(Class<?> type) throws ReflectiveOperationException {
        // The JDK keeps this for serialization libraries. It is named by text because javac warns of any use.
        Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
        return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class)
                .invoke(factory.getMethod("getReflectionFactory").invoke(null), type, Object.class.getConstructor());
    }
}
