package dev.plait.runtime.internal.codec;

import dev.plait.runtime.StoredAs;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Resolves generic types. A variable that nothing binds stays a variable, and a wildcard becomes its upper bound. */
public final class Types {
    private Types() {}

    private record Applied(Class<?> raw, List<Type> arguments) implements ParameterizedType {
        @Override
        public Type[] getActualTypeArguments() {
            return arguments.toArray(new Type[0]);
        }

        @Override
        public Type getRawType() {
            return raw;
        }

        @Override
        public @Nullable Type getOwnerType() {
            return raw.getDeclaringClass();
        }

        // Equality agrees with the JDK's own parameterized types, so that either finds the other in a cache.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof ParameterizedType type
                    && raw == type.getRawType()
                    && Objects.equals(getOwnerType(), type.getOwnerType())
                    && arguments.equals(Arrays.asList(type.getActualTypeArguments()));
        }

        @Override
        public int hashCode() {
            return arguments.hashCode() ^ Objects.hashCode(getOwnerType()) ^ raw.hashCode();
        }

        @Override
        public String toString() {
            return name(this);
        }
    }

    private record ArrayOf(Type component) implements GenericArrayType {
        @Override
        public Type getGenericComponentType() {
            return component;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof GenericArrayType type && component.equals(type.getGenericComponentType());
        }

        @Override
        public int hashCode() {
            return component.hashCode();
        }

        @Override
        public String toString() {
            return name(this);
        }
    }

    public static Type applied(Class<?> raw, List<Type> arguments) {
        return new Applied(raw, List.copyOf(arguments));
    }

    public static Type arrayOf(Type component) {
        return component instanceof Class<?> plain ? plain.arrayType() : new ArrayOf(component);
    }

    public static Class<?> raw(Type type) {
        if (type instanceof Class<?> plain) {
            return plain;
        } else if (type instanceof ParameterizedType applied) {
            return (Class<?>) applied.getRawType();
        } else if (type instanceof GenericArrayType array) {
            return raw(array.getGenericComponentType()).arrayType();
        } else if (type instanceof WildcardType wildcard) {
            return raw(wildcard.getUpperBounds()[0]);
        }
        return raw(((TypeVariable<?>) type).getBounds()[0]);
    }

    /** What a member's declared type means within {@code context}, a subtype of the member's class. */
    public static Type resolve(Type declared, Type context) {
        if (declared instanceof Class<?>) {
            return declared;
        }
        Map<Type, Type> bindings = new HashMap<>();
        bind(context, bindings);
        return substitute(declared, bindings);
    }

    /** The argument that {@code type} gives to a type parameter of its supertype. */
    public static Type argument(Type type, Class<?> supertype, int index) {
        return resolve(supertype.getTypeParameters()[index], type);
    }

    public static Type component(Type array) {
        return array instanceof GenericArrayType generic
                ? generic.getGenericComponentType()
                : raw(array).getComponentType();
    }

    /** The subclass with the type arguments that follow from its parent's. */
    public static Type narrow(Type parent, Class<?> subclass) {
        if (subclass.getTypeParameters().length == 0 || !(parent instanceof ParameterizedType applied)) {
            return subclass;
        }
        Map<Type, Type> bindings = new HashMap<>();
        Type[] arguments = applied.getActualTypeArguments();
        for (int i = 0; i < arguments.length; i++) {
            bindings.put(argument(subclass, raw(parent), i), arguments[i]);
        }
        return substitute(new Applied(subclass, List.<Type>of(subclass.getTypeParameters())), bindings);
    }

    private static void bind(Type type, Map<Type, Type> bindings) {
        Class<?> raw = raw(type);
        if (type instanceof ParameterizedType applied) {
            Type[] arguments = applied.getActualTypeArguments();
            for (int i = 0; i < arguments.length; i++) {
                bindings.putIfAbsent(raw.getTypeParameters()[i], substitute(arguments[i], bindings));
            }
        }
        if (raw.getGenericSuperclass() != null) {
            bind(raw.getGenericSuperclass(), bindings);
        }
        for (Type parent : raw.getGenericInterfaces()) {
            bind(parent, bindings);
        }
    }

    private static Type substitute(Type type, Map<Type, Type> bindings) {
        if (type instanceof ParameterizedType applied) {
            List<Type> arguments = new ArrayList<>();
            for (Type argument : applied.getActualTypeArguments()) {
                arguments.add(substitute(argument, bindings));
            }
            return new Applied(raw(type), arguments);
        } else if (type instanceof GenericArrayType array) {
            return arrayOf(substitute(array.getGenericComponentType(), bindings));
        } else if (type instanceof WildcardType wildcard) {
            return substitute(wildcard.getUpperBounds()[0], bindings);
        }
        return bindings.getOrDefault(type, type);
    }

    /** The type as its source would spell it after imports. */
    public static String name(Type type) {
        if (type instanceof Class<?> plain) {
            return plain.isAnonymousClass() ? plain.getName() : plain.getSimpleName();
        } else if (type instanceof ParameterizedType applied) {
            StringJoiner text = new StringJoiner(", ", raw(type).getSimpleName() + "<", ">");
            for (Type argument : applied.getActualTypeArguments()) {
                text.add(name(argument));
            }
            return text.toString();
        } else if (type instanceof GenericArrayType array) {
            return name(array.getGenericComponentType()) + "[]";
        }
        return type.getTypeName();
    }

    public static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    public static Class<?> boxed(Class<?> type) {
        return type.isPrimitive()
                ? java.lang.invoke.MethodType.methodType(type).wrap().returnType()
                : type;
    }

    /** The name under which a field, constant or subtype is stored. */
    public static String storedName(AnnotatedElement element, String ownName) {
        StoredAs renamed = element.getDeclaredAnnotation(StoredAs.class);
        return renamed == null ? ownName : renamed.value();
    }
}
