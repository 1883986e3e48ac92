package dev.plait.runtime.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Bytes;
import dev.plait.runtime.Codec;
import dev.plait.runtime.internal.bytes.Paging;
import dev.plait.runtime.internal.bytes.StoredBytes;
import dev.plait.runtime.internal.codec.Tree.Named;
import dev.plait.runtime.internal.codec.Tree.Shared;
import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The shapes that need only a few lines each. */
final class SimpleShapes {
    private SimpleShapes() {}

    static final class OfLeaf extends Shape {
        private final Leaf leaf;

        OfLeaf(Type type, Leaf leaf) {
            super(type);
            this.leaf = leaf;
        }

        @Override
        Object write(Object value, Writing writing) {
            if (value.getClass() != boxed && leaf != Leaf.ZONE_ID) {
                throw subclass(value);
            }
            return leaf.write(value);
        }

        @Override
        Object read(Object node, Reading reading, @Nullable Shared self) {
            return leaf.read(node);
        }

        @Override
        boolean hasIdentity() {
            return leaf.mutable();
        }
    }

    static final class OfBytes extends Shape {
        OfBytes() {
            super(Bytes.class);
        }

        @Override
        Object write(Object value, Writing writing) {
            if (!(value instanceof StoredBytes bytes)) {
                throw new Fault(Types.name(value.getClass()) + " is not Plait's own Bytes. Use Bytes.of.");
            }
            return bytes.content();
        }

        @Override
        Object read(Object node, Reading reading, @Nullable Shared self) {
            return Paging.bytesOf((byte[]) Leaf.BYTES.read(node));
        }

        @Override
        boolean hasIdentity() {
            return false;
        }
    }

    /** A constant is stored by name, so constants may be added and reordered. */
    static final class OfEnum extends Shape {
        private final Map<String, Object> constants = new HashMap<>();
        private final Map<Object, String> names;

        OfEnum(Class<?> type) {
            super(type);
            names = storedNames(type);
            for (Map.Entry<Object, String> constant : names.entrySet()) {
                if (constants.put(constant.getValue(), constant.getKey()) != null) {
                    throw new Fault("two constants are stored as " + constant.getValue() + ". Change a @StoredAs.");
                }
            }
        }

        /** In the order of declaration. */
        static Map<Object, String> storedNames(Class<?> type) {
            Map<Object, String> names = new LinkedHashMap<>();
            for (Object constant : type.getEnumConstants()) {
                String name = ((Enum<?>) constant).name();
                try {
                    names.put(constant, Types.storedName(type.getDeclaredField(name), name));
                } catch (NoSuchFieldException obfuscated) {
                    names.put(constant, name);
                }
            }
            return names;
        }

        @Override
        Object write(Object value, Writing writing) {
            return requireNonNull(names.get(value));
        }

        @Override
        Object read(Object node, Reading reading, @Nullable Shared self) {
            if (!(node instanceof String name)) {
                throw Tree.mismatch(node, "a constant of " + boxed.getSimpleName());
            }
            return lookUp(constants, name, this, "constant");
        }

        @Override
        boolean hasIdentity() {
            return false;
        }
    }

    /** Bytes that the application's own codec makes. */
    static final class OfCodec extends Shape {
        private final Codec<Object> codec;

        OfCodec(Type type, Codec<Object> codec) {
            super(type);
            this.codec = codec;
        }

        @Override
        byte[] write(Object value, Writing writing) {
            return encode(value);
        }

        byte[] encode(Object value) {
            try {
                // A codec may reuse its array, and the tree is written out only later.
                return requireNonNull(codec.encode(value), "it returned null").clone();
            } catch (RuntimeException e) {
                throw failed(e);
            }
        }

        @Override
        Object read(Object node, Reading reading, @Nullable Shared self) {
            if (!(node instanceof byte[] bytes)) {
                throw Tree.mismatch(node, "the bytes of " + Types.name(codec.getClass()));
            }
            return decode(bytes);
        }

        Object decode(byte[] bytes) {
            try {
                return boxed.cast(requireNonNull(codec.decode(bytes), "it returned null"));
            } catch (RuntimeException e) {
                throw failed(e);
            }
        }

        private Fault failed(RuntimeException e) {
            return new Fault("its codec " + Types.name(codec.getClass()) + " failed: " + e, e);
        }
    }

    /** A list of no or one item, so that empty and null stay apart. */
    static final class OfOptional extends Shape {
        private final Shape content;

        OfOptional(Type type, Shape content) {
            super(type);
            this.content = content;
        }

        @Override
        Object write(Object value, Writing writing) {
            Object item;
            if (value instanceof OptionalInt number) {
                item = number.isPresent() ? number.getAsInt() : null;
            } else if (value instanceof OptionalLong number) {
                item = number.isPresent() ? number.getAsLong() : null;
            } else if (value instanceof OptionalDouble number) {
                item = number.isPresent() ? number.getAsDouble() : null;
            } else {
                item = ((Optional<?>) value).orElse(null);
            }
            return item == null ? List.of() : Collections.singletonList(writing.write(content, item));
        }

        @Override
        Object read(Object node, Reading reading, @Nullable Shared self) {
            if (!(node instanceof List<?> items) || items.size() > 1) {
                throw Tree.mismatch(node, "an Optional");
            }
            return of(items.isEmpty() ? null : reading.read(content, items.get(0)));
        }

        Object of(@Nullable Object item) {
            if (boxed == OptionalInt.class) {
                return item == null ? OptionalInt.empty() : OptionalInt.of((Integer) item);
            } else if (boxed == OptionalLong.class) {
                return item == null ? OptionalLong.empty() : OptionalLong.of((Long) item);
            } else if (boxed == OptionalDouble.class) {
                return item == null ? OptionalDouble.empty() : OptionalDouble.of((Double) item);
            }
            return Optional.ofNullable(item);
        }

        @Override
        boolean hasIdentity() {
            return false;
        }

        @Override
        List<Shape> parts() {
            return List.of(content);
        }

        @Override
        Object carry(Object stored, Object rewritten) {
            return Tree.list(stored).isEmpty() || Tree.list(rewritten).isEmpty()
                    ? rewritten
                    : Collections.singletonList(CarryOver.carry(
                            content,
                            Tree.list(stored).get(0),
                            Tree.list(rewritten).get(0)));
        }
    }

    static final class OfArray extends Shape {
        private final Shape element;

        OfArray(Type type, Shape element) {
            super(type);
            this.element = element;
        }

        @Override
        Object write(Object value, Writing writing) {
            @Nullable Object[] nodes = new Object[Array.getLength(value)];
            for (int i = 0; i < nodes.length; i++) {
                try {
                    nodes[i] = writing.write(element, get(value, i));
                } catch (Fault fault) {
                    throw fault.within("[" + i + "]");
                }
            }
            return Arrays.asList(nodes);
        }

        @Override
        Object read(Object node, Reading reading, @Nullable Shared self) {
            List<?> nodes = Tree.list(node);
            Object array = Array.newInstance(boxed.getComponentType(), nodes.size());
            if (self != null) {
                self.decoded = array;
            }
            for (int i = 0; i < nodes.size(); i++) {
                try {
                    set(array, i, reading.read(element, nodes.get(i)));
                } catch (Fault fault) {
                    throw fault.within("[" + i + "]");
                }
            }
            return array;
        }

        /** Reflection makes a native call for each element. */
        private static @Nullable Object get(Object array, int index) {
            return array instanceof Object[] objects ? objects[index] : Array.get(array, index);
        }

        private static void set(Object array, int index, @Nullable Object value) {
            if (array instanceof @Nullable Object[] objects) {
                objects[index] = value;
            } else {
                Array.set(array, index, value);
            }
        }

        @Override
        boolean madeFirst(Object value) {
            return true;
        }

        @Override
        List<Shape> parts() {
            return List.of(element);
        }

        @Override
        Object carry(Object stored, Object rewritten) {
            return CarryOver.items(element, null, Tree.list(stored), Tree.list(rewritten));
        }
    }

    /** One of the permitted subtypes, under its simple name. */
    static final class OfSealed extends Shape {
        private final Map<String, Shape> variants = new HashMap<>();
        private final Map<Class<?>, String> names = new LinkedHashMap<>();

        OfSealed(Type type) {
            super(type);
        }

        void add(Shape variant) {
            String name = Types.storedName(variant.boxed, variant.boxed.getSimpleName());
            Shape other = variants.put(name, variant);
            if (other != null && other.boxed != variant.boxed) {
                throw new Fault("two subtypes are named " + name + ". Give one another name with @StoredAs.");
            }
            names.put(variant.boxed, name);
        }

        private String nameOf(Object value) {
            String exact = names.get(value.getClass());
            if (exact != null) {
                return exact;
            }
            for (Map.Entry<Class<?>, String> variant : names.entrySet()) {
                if (variant.getKey().isInstance(value)) {
                    return variant.getValue();
                }
            }
            throw subclass(value);
        }

        private Shape variant(String name) {
            return lookUp(variants, name, this, "subtype");
        }

        private Named named(Object node) {
            if (node instanceof Named named && named.content() != null) {
                return named;
            }
            throw Tree.mismatch(node, "a subtype of " + boxed.getSimpleName());
        }

        @Override
        Object write(Object value, Writing writing) {
            String name = nameOf(value);
            return new Named(name, variant(name).write(value, writing));
        }

        @Override
        Object read(Object node, Reading reading, @Nullable Shared self) {
            Named named = named(node);
            return variant(named.name()).read(requireNonNull(named.content()), reading, self);
        }

        @Override
        boolean madeFirst(Object value) {
            return variant(nameOf(value)).madeFirst(value);
        }

        @Override
        List<Shape> parts() {
            return List.copyOf(variants.values());
        }

        @Override
        Object carry(Object stored, Object rewritten) {
            Named before = named(stored);
            Named after = named(rewritten);
            // A value of another subtype replaces the old one as a whole.
            return before.name().equals(after.name())
                    ? new Named(after.name(), CarryOver.carry(variant(after.name()), before.content(), after.content()))
                    : rewritten;
        }
    }

    private static <T> T lookUp(Map<String, T> known, String name, Shape owner, String what) {
        T found = known.get(name);
        if (found == null) {
            throw new Fault(owner.boxed.getSimpleName() + " has no " + what + " " + Tree.quote(name) + ". Run the newer"
                    + " code that wrote it or, if it was renamed, give the old name with @StoredAs.");
        }
        return found;
    }
}
