package dev.plait.runtime.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.internal.bytes.HeapBytes;
import dev.plait.runtime.internal.bytes.LoggedBytes;
import dev.plait.runtime.internal.codec.SimpleShapes.OfCodec;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Decides, once per class, how {@link DeepCopy} treats its instances. Thread-safe. */
final class Copying {
    enum Way {
        SHARE,
        /** A reference into the log, which must not outlive its view. */
        LOGGED,
        LEAF,
        CODEC,
        ARRAY,
        RECORD,
        FIELDS,
        CONTAINER,
        /** One of the JDK's other classes, or a lambda. */
        OTHER
    }

    private static final List<String> IMMUTABLE_PREFIXES = List.of(
            "java.time.",
            "java.math.MathContext",
            "java.util.regex.Pattern",
            "java.io.File",
            "java.net.Inet",
            "java.net.URL");

    private final CustomCodecs custom;
    private final Map<Class<?>, Way> ways = new ConcurrentHashMap<>();
    private final Map<Class<?>, OfCodec> codecs = new ConcurrentHashMap<>();

    Copying(CustomCodecs custom) {
        this.custom = custom;
    }

    Way way(Class<?> type) {
        Way way = ways.get(type);
        if (way == null) {
            way = decide(type);
            ways.put(type, way);
        }
        return way;
    }

    OfCodec codec(Class<?> type) {
        return requireNonNull(codecs.get(type));
    }

    /** Whether every value of the declared type is immutable. */
    boolean isImmutable(Class<?> declared) {
        return alwaysImmutable(declared, new HashSet<>());
    }

    private Way decide(Class<?> type) {
        if (type == LoggedBytes.class) {
            return Way.LOGGED;
        } else if (type == HeapBytes.class || immutable(type, new HashSet<>()) || Handles.isHandle(type)) {
            return Way.SHARE;
        }
        Class<?> covered = custom.covering(type);
        if (covered != null) {
            codecs.put(type, new OfCodec(covered, requireNonNull(custom.of(covered))));
            return Way.CODEC;
        } else if (type.isArray()) {
            return Way.ARRAY;
        } else if (Leaf.of(type) != null) {
            return Way.LEAF;
        } else if (!Types.isJdk(type) && !type.isHidden() && Anatomy.of(type).isComplete()) {
            return type.isRecord() ? Way.RECORD : Way.FIELDS;
        }
        return Containers.isContainer(type) ? Way.CONTAINER : Way.OTHER;
    }

    private boolean alwaysImmutable(Class<?> declared, Set<Class<?>> assumed) {
        if (declared.isPrimitive()
                || declared.isEnum()
                || Leaf.of(declared) != null
                || Modifier.isFinal(declared.getModifiers())) {
            return immutable(declared, assumed);
        } else if (!declared.isSealed() || Types.isJdk(declared)) {
            return false;
        }
        for (Class<?> subclass : declared.getPermittedSubclasses()) {
            if (!alwaysImmutable(subclass, assumed)) {
                return false;
            }
        }
        return Modifier.isAbstract(declared.getModifiers()) || immutable(declared, assumed);
    }

    /** Whether instances of exactly this class are immutable. */
    private boolean immutable(Class<?> type, Set<Class<?>> assumed) {
        Leaf leaf = Leaf.of(type);
        if (leaf != null) {
            return !leaf.mutable();
        } else if (type.isPrimitive() || Enum.class.isAssignableFrom(type) || !assumed.add(type)) {
            return true;
        } else if (type.isArray()) {
            return false;
        } else if (Types.isJdk(type)) {
            return immutableJdk(type);
        }
        for (Class<?> level = type; level != Object.class && level != Record.class; level = level.getSuperclass()) {
            if (Types.isJdk(level)) {
                return false;
            }
            for (Field field : level.getDeclaredFields()) {
                int modifiers = field.getModifiers();
                if (!Modifier.isStatic(modifiers)
                        && (!Modifier.isFinal(modifiers) || !alwaysImmutable(field.getType(), assumed))) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean immutableJdk(Class<?> type) {
        return type == Object.class
                || type == Void.class
                || type == Class.class
                || type == OptionalInt.class
                || type == OptionalLong.class
                || type == OptionalDouble.class
                || Path.class.isAssignableFrom(type)
                || java.nio.charset.Charset.class.isAssignableFrom(type)
                || (!AutoCloseable.class.isAssignableFrom(type)
                        && IMMUTABLE_PREFIXES.stream().anyMatch(type.getName()::startsWith));
    }
}
