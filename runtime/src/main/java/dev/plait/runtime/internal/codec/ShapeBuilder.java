package dev.plait.runtime.internal.codec;

import dev.plait.runtime.Bytes;
import dev.plait.runtime.Codec;
import dev.plait.runtime.internal.codec.SimpleShapes.OfArray;
import dev.plait.runtime.internal.codec.SimpleShapes.OfCodec;
import dev.plait.runtime.internal.codec.SimpleShapes.OfEnum;
import dev.plait.runtime.internal.codec.SimpleShapes.OfLeaf;
import dev.plait.runtime.internal.codec.SimpleShapes.OfOptional;
import dev.plait.runtime.internal.codec.SimpleShapes.OfSealed;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Builds the shape of one type and all that it contains, or says why it cannot be stored faithfully. */
final class ShapeBuilder {
    /** Stops a generic type that grows with every level, such as a {@code Nest<T>} that holds a {@code Nest<List<T>>}. */
    private static final int MAX_DEPTH = 200;

    private final CustomCodecs custom;

    /** A shape is here before its parts are built, so that types may be recursive. */
    private final Map<Type, Shape> built = new HashMap<>();

    private int depth;

    ShapeBuilder(CustomCodecs custom) {
        this.custom = custom;
    }

    Shape shape(Type declared) {
        Type type = Types.resolve(declared, Object.class);
        Shape shape = built.get(type);
        if (shape == null) {
            if (++depth > MAX_DEPTH) {
                throw new Fault("its types nest more than " + MAX_DEPTH + " deep. Register a Codec.");
            }
            shape = build(type);
            built.put(type, shape);
            depth--;
        }
        return shape;
    }

    private Shape build(Type type) {
        if (type instanceof TypeVariable<?>) {
            throw new Fault("nothing says what " + type
                    + " is. Spell out the type arguments, with a TypeToken where the" + " type is opened.");
        }
        Class<?> raw = Types.raw(type);
        Codec<Object> codec = custom.of(raw);
        Leaf leaf = Leaf.of(raw);
        if (codec != null) {
            return new OfCodec(type, codec);
        } else if (leaf != null) {
            return new OfLeaf(type, leaf);
        } else if (raw == Bytes.class) {
            return new SimpleShapes.OfBytes();
        } else if (raw.isEnum()) {
            return new OfEnum(raw);
        } else if (raw.isArray()) {
            return new OfArray(type, part(Types.component(type), "[]"));
        } else if (Types.isJdk(raw)) {
            return jdk(type, raw);
        } else if (raw.isSealed()) {
            OfSealed sealed = new OfSealed(type);
            built.put(type, sealed);
            addVariants(sealed, type);
            return sealed;
        }
        return object(type, true);
    }

    private Shape jdk(Type type, Class<?> raw) {
        if (raw == Optional.class) {
            return new OfOptional(type, shape(Types.argument(type, raw, 0)));
        } else if (raw == OptionalInt.class || raw == OptionalLong.class || raw == OptionalDouble.class) {
            return new OfOptional(
                    type,
                    shape(
                            raw == OptionalInt.class
                                    ? int.class
                                    : raw == OptionalLong.class ? long.class : double.class));
        }
        Kind kind = Containers.isContainer(raw) ? Kind.defaultFor(raw) : null;
        if (kind != null && kind.isMap()) {
            return new ContainerShape(
                    type,
                    kind,
                    part(Types.argument(type, Map.class, 0), "[key]"),
                    part(Types.argument(type, Map.class, 1), "[]"));
        } else if (kind != null) {
            return new ContainerShape(type, kind, part(Types.argument(type, Collection.class, 0), "[]"), null);
        } else if (raw == Object.class || raw == Number.class || raw.isInterface()) {
            throw open(raw);
        }
        throw new Fault(raw.getName() + " cannot be written to the log. Use a record of the data that it stands for, or"
                + " register a Codec.");
    }

    private Shape part(Type type, String step) {
        try {
            return shape(type);
        } catch (Fault fault) {
            throw fault.within(step);
        }
    }

    private void addVariants(OfSealed sealed, Type parent) {
        Class<?> raw = Types.raw(parent);
        for (Class<?> subclass : raw.getPermittedSubclasses()) {
            Type type = Types.narrow(parent, subclass);
            if (subclass.isSealed() && !subclass.isEnum() && custom.of(subclass) == null) {
                addVariants(sealed, type);
            } else {
                sealed.add(part(type, "(" + subclass.getSimpleName() + ")"));
            }
        }
        if (!Modifier.isAbstract(raw.getModifiers())) {
            sealed.add(object(parent, false));
        }
    }

    private Shape object(Type type, boolean remember) {
        Class<?> raw = Types.raw(type);
        if (Modifier.isAbstract(raw.getModifiers())) {
            throw open(raw);
        }
        Anatomy anatomy = Anatomy.of(raw);
        if (!anatomy.isComplete()) {
            throw new Fault(Types.name(raw) + " extends " + anatomy.base.getName()
                    + ", whose fields cannot be stored. Hold" + " that in a field instead, or register a Codec.");
        }
        boolean inner = raw.isMemberClass() && !Modifier.isStatic(raw.getModifiers());
        if (inner || anatomy.fields.stream().anyMatch(Field::isSynthetic)) {
            throw new Fault(
                    Types.name(raw) + " is an inner class, tied to what surrounds it. Make it a static nested class.");
        }
        ObjectShape shape = new ObjectShape(type);
        if (remember) {
            built.put(type, shape);
        }
        for (Field field : anatomy.fields) {
            try {
                if (!Anatomy.isTransient(field)) {
                    shape.add(field, shape(Types.resolve(field.getGenericType(), type)));
                } else if (Handles.isLogger(field.getType()) && !anatomy.hasEmptyConstructor()) {
                    throw new Fault(
                            "with no empty constructor to set it, this logger would be null once read. Make it static.");
                }
            } catch (Fault fault) {
                throw fault.within("." + field.getName());
            }
        }
        return shape;
    }

    private static Fault open(Class<?> type) {
        return new Fault(
                Types.name(type) + " does not say which class to read back. Declare a concrete or sealed type, or"
                        + " register a Codec.");
    }
}
