package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.codec.Types;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Groups the methods of a class and its supertypes by what overrides what. */
final class MethodFinder {
    private final Type type;
    private final Map<String, List<Method>> families = new TreeMap<>();
    private final Set<Class<?>> interfaces = new LinkedHashSet<>();

    private MethodFinder(Type type) {
        this.type = type;
    }

    /** For each non-private instance method, its declarations: first the one that runs, then those it overrides. */
    static Collection<List<Method>> families(Type type) {
        MethodFinder finder = new MethodFinder(type);
        for (Class<?> level = Types.raw(type); level != null && !Types.isJdk(level); level = level.getSuperclass()) {
            finder.add(level);
        }
        Deque<Class<?>> waiting = new ArrayDeque<>(finder.interfaces);
        Set<Class<?>> done = new HashSet<>();
        while (!waiting.isEmpty()) {
            Class<?> next = waiting.remove();
            if (!Types.isJdk(next) && done.add(next)) {
                finder.add(next);
                waiting.addAll(Arrays.asList(next.getInterfaces()));
            }
        }
        return finder.families.values();
    }

    private void add(Class<?> level) {
        interfaces.addAll(Arrays.asList(level.getInterfaces()));
        for (Method method : level.getDeclaredMethods()) {
            if (method.isSynthetic()
                    || Modifier.isStatic(method.getModifiers())
                    || Modifier.isPrivate(method.getModifiers())) {
                continue;
            }
            List<Method> family = family(method);
            Class<?> first = family.isEmpty() ? level : family.get(0).getDeclaringClass();
            family.add(first.isInterface() && first.isAssignableFrom(level) ? 0 : family.size(), method);
        }
    }

    /** A method overrides another if their parameters are the same as they are declared, or once generics are resolved. */
    private List<Method> family(Method method) {
        Class<?> raw = Types.raw(type);
        StringBuilder signature = new StringBuilder(method.getName());
        for (Type parameter : method.getGenericParameterTypes()) {
            signature
                    .append(' ')
                    .append(Types.raw(Types.resolve(parameter, raw)).getName());
        }
        List<Method> family = families.get(signature.toString());
        if (family != null) {
            return family;
        }
        for (List<Method> other : families.values()) {
            Method first = other.get(0);
            if (first.getName().equals(method.getName())
                    && Arrays.equals(first.getParameterTypes(), method.getParameterTypes())) {
                return other;
            }
        }
        family = new ArrayList<>();
        families.put(signature.toString(), family);
        return family;
    }
}
