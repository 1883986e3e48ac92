package dev.plait.testkit.internal.check;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.Types;
import dev.plait.runtime.internal.object.Operation;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the arguments of one script. It mostly repeats itself, since calls tell little unless they meet on a key. */
final class Values {
    private static final int MAX_ITEMS = 3;
    private static final int MAX_TRIES = 100;

    /** Below this depth containers are empty, and a class that holds itself holds null. */
    private static final int SHALLOW = 4;

    private static final int MAX_DEPTH = 20;

    private final Random random;
    private final Map<Class<?>, Function<Random, ?>> generators;
    private final Codecs codecs;
    private final Map<Type, List<Object>> used = new HashMap<>();
    private final List<Type> making = new ArrayList<>();

    private static final class Unmakeable extends RuntimeException {
        Unmakeable(Type type, String why, @Nullable Throwable cause) {
            super(Types.name(type) + " (" + why + ")", cause);
        }
    }

    Values(Random random, Map<Class<?>, Function<Random, ?>> generators, Codecs codecs) {
        this.random = random;
        this.generators = generators;
        this.codecs = codecs;
    }

    @Nullable
    Object[] argumentsOf(Operation operation) {
        try {
            return operation.method().parameterTypes().stream().map(this::next).toArray();
        } catch (Unmakeable e) {
            throw new PlaitException(
                    "Cannot make up values of " + e.getMessage() + " for " + operation
                            + ". Give values(...) of that type, or" + " skip(\"" + Subject.nameOf(operation) + "\").",
                    e.getCause());
        }
    }

    /** Lets later calls pass a result back, unless the test has said which values its type has. */
    void offer(@Nullable Object result) {
        if (result != null && !(result instanceof Boolean) && !generators.containsKey(result.getClass())) {
            usedOf(result.getClass()).add(result);
        }
    }

    private List<Object> usedOf(Type type) {
        return used.computeIfAbsent(
                type instanceof Class<?> plain ? Types.boxed(plain) : type, any -> new ArrayList<>());
    }

    private @Nullable Object next(Type type) {
        List<Object> earlier = usedOf(type);
        if (!earlier.isEmpty() && random.nextInt(5) < 3) {
            return earlier.get(random.nextInt(earlier.size()));
        } else if (making.size() > SHALLOW
                && making.contains(type)
                && !Types.raw(type).isSealed()
                && !Types.isJdk(Types.raw(type))) {
            return null;
        } else if (making.size() > MAX_DEPTH) {
            throw new Unmakeable(type, "it nests too deep", null);
        }
        making.add(type);
        try {
            Object value = make(type, Types.boxed(Types.raw(type)));
            if (value != null) {
                earlier.add(value);
            }
            return value;
        } finally {
            making.remove(making.size() - 1);
        }
    }

    private @Nullable Object make(Type type, Class<?> raw) {
        Function<Random, ?> generator = generators.getOrDefault(raw, Leaves.GENERATORS.get(raw));
        if (generator != null) {
            return generator.apply(random);
        } else if (raw.isEnum() && raw.getEnumConstants().length > 0) {
            return Leaves.pick(random, raw.getEnumConstants());
        } else if (raw.isArray()) {
            Object array = Array.newInstance(raw.getComponentType(), count());
            for (int i = 0; i < Array.getLength(array); i++) {
                Array.set(array, i, next(Types.component(type)));
            }
            return array;
        } else if (raw == Optional.class) {
            return Optional.ofNullable(count() == 0 ? null : next(Types.argument(type, raw, 0)));
        } else if (Types.isJdk(raw)) {
            return container(type, raw);
        } else if (raw.isSealed() && Modifier.isAbstract(raw.getModifiers())) {
            return next(Types.narrow(type, Leaves.pick(random, raw.getPermittedSubclasses())));
        } else if (Modifier.isAbstract(raw.getModifiers())) {
            throw new Unmakeable(type, "nothing says which class it is", null);
        }
        for (int tries = 1; ; tries++) {
            try {
                return construct(type, raw);
            } catch (InvocationTargetException e) {
                if (tries == MAX_TRIES) {
                    throw new Unmakeable(type, "its constructor keeps throwing " + e.getCause(), e.getCause());
                }
            } catch (ReflectiveOperationException e) {
                throw new Unmakeable(type, e.toString(), e);
            }
        }
    }

    private Object container(Type type, Class<?> raw) {
        if (Map.class.isAssignableFrom(raw)) {
            List<Type> parts = List.of(Types.argument(type, Map.class, 0), Types.argument(type, Map.class, 1));
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = count(); i > 0; i--) {
                map.put(next(parts.get(0)), next(parts.get(1)));
            }
            return convert(map, Types.applied(Map.class, parts), type);
        } else if (raw == Iterable.class || Collection.class.isAssignableFrom(raw)) {
            Type item = Types.argument(type, Iterable.class, 0);
            Collection<@Nullable Object> items =
                    Set.class.isAssignableFrom(raw) ? new LinkedHashSet<>() : new ArrayList<>();
            for (int i = count(); i > 0; i--) {
                items.add(next(item));
            }
            return convert(items, Types.applied(Collection.class, List.of(item)), type);
        }
        throw new Unmakeable(type, "it is not plain data", null);
    }

    /** The codecs know how to make every kind of collection. */
    private Object convert(Object container, Type from, Type to) {
        try {
            return Types.raw(to).isInstance(container)
                    ? container
                    : requireNonNull(
                            codecs.values(to).decode(codecs.values(from).encode(container), field -> {}));
        } catch (CodecException e) {
            throw new Unmakeable(to, String.valueOf(e.getMessage()), e);
        }
    }

    /** Through a constructor, so that the class's own validation holds. One that takes nothing leaves the fields to fill. */
    private Object construct(Type type, Class<?> raw) throws ReflectiveOperationException {
        Constructor<?> constructor = Arrays.stream(raw.getDeclaredConstructors())
                .max(Comparator.<Constructor<?>>comparingInt(Constructor::getParameterCount)
                        .thenComparing(Constructor::toString))
                .orElseThrow();
        constructor.setAccessible(true);
        Object made = constructor.newInstance(Arrays.stream(constructor.getGenericParameterTypes())
                .map(parameter -> next(Types.resolve(parameter, type)))
                .toArray());
        if (constructor.getParameterCount() == 0) {
            for (Field field : Texts.storedFields(raw)) {
                if (!Modifier.isFinal(field.getModifiers())) {
                    field.set(made, next(Types.resolve(field.getGenericType(), type)));
                }
            }
        }
        return made;
    }

    private int count() {
        return making.size() > SHALLOW ? 0 : random.nextInt(MAX_ITEMS + 1);
    }
}
