package dev.plait.runtime.internal.codec;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.runtime.Codec;
import dev.plait.runtime.internal.codec.SimpleShapes.OfCodec;
import dev.plait.runtime.internal.codec.SimpleShapes.OfEnum;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A key or a component of one. No encoding of a part is a prefix of another, so parts can simply follow each other;
 * only a whole key that is text or bytes goes without an end, which keeps its prefixes.
 */
interface KeyPart {
    String descriptor();

    void write(Object key, ByteWriter out, boolean whole);

    Object read(ByteReader in, boolean whole);

    static KeyPart of(Type declared, CustomCodecs custom, int depth) {
        Type type = Types.resolve(declared, Object.class);
        Class<?> raw = Types.raw(type);
        Codec<Object> codec = custom.of(raw);
        Leaf leaf = Leaf.of(raw);
        if (depth > 20) {
            throw new Fault("a key cannot contain itself, or nest more than 20 deep. Use a flat record.");
        } else if (codec != null) {
            return new Custom(new OfCodec(type, codec));
        } else if (leaf != null && LeafKey.supports(leaf)) {
            return new LeafKey(leaf);
        } else if (raw.isEnum()) {
            Map<Object, String> names = OfEnum.storedNames(raw);
            return new Constant(List.copyOf(names.keySet()), List.copyOf(names.values()));
        } else if (raw == List.class) {
            return new Sequence(of(Types.argument(type, raw, 0), custom, depth + 1));
        } else if (raw.isRecord()) {
            List<KeyPart> parts = new ArrayList<>();
            for (Field field : Anatomy.of(raw).fields) {
                try {
                    parts.add(of(Types.resolve(field.getGenericType(), type), custom, depth + 1));
                } catch (Fault fault) {
                    throw fault.within("." + field.getName());
                }
            }
            return new Tuple(Anatomy.of(raw), parts);
        }
        throw new Fault(
                Types.name(type) + " has no canonical bytes. Use a string, number, UUID, enum or time, a record or"
                        + " List of those, or register a Codec.");
    }

    static Object present(@Nullable Object key) {
        if (key == null) {
            throw new Fault("a key cannot be or contain null.");
        }
        return key;
    }

    /** Ordered as the codec's bytes are. */
    record Custom(OfCodec codec) implements KeyPart {
        @Override
        public String descriptor() {
            return "custom";
        }

        @Override
        public void write(Object key, ByteWriter out, boolean whole) {
            KeyBytes.writeBytes(codec.encode(key), out, whole);
        }

        @Override
        public Object read(ByteReader in, boolean whole) {
            return codec.decode(KeyBytes.readBytes(in, whole));
        }
    }

    /** The position gives the order. The name keeps a constant from being taken for another that once had its place. */
    record Constant(List<Object> constants, List<String> names) implements KeyPart {
        @Override
        public String descriptor() {
            return "enum{" + String.join(",", names) + "}";
        }

        @Override
        @SuppressWarnings("EnumOrdinal") // It is the natural order, and the descriptor guards it.
        public void write(Object key, ByteWriter out, boolean whole) {
            int position = ((Enum<?>) key).ordinal();
            KeyBytes.writeLong(position, out);
            KeyBytes.writeText(names.get(position), out, false);
        }

        @Override
        public Object read(ByteReader in, boolean whole) {
            long position = KeyBytes.readLong(in);
            String name = KeyBytes.readText(in, false);
            if (position < 0 || position != names.indexOf(name)) {
                throw new Fault("the enum has no constant " + Tree.quote(name) + " at position " + position
                        + ". Run the code that wrote it; add constants only at the end.");
            }
            return constants.get((int) position);
        }
    }

    /** Each item follows a 1, and a 0 ends them. */
    record Sequence(KeyPart item) implements KeyPart {
        @Override
        public String descriptor() {
            return "list<" + item.descriptor() + ">";
        }

        @Override
        public void write(Object key, ByteWriter out, boolean whole) {
            for (Object each : (List<?>) key) {
                item.write(present(each), out.bool(true), false);
            }
            out.bool(false);
        }

        @Override
        public Object read(ByteReader in, boolean whole) {
            List<Object> items = new ArrayList<>();
            while (in.bool()) {
                items.add(item.read(in, false));
            }
            return List.copyOf(items);
        }
    }

    /** A record. The descriptor has the components' names, because swapping two of one type changes every key. */
    record Tuple(Anatomy anatomy, List<KeyPart> parts) implements KeyPart {
        @Override
        public String descriptor() {
            StringJoiner text = new StringJoiner(",", "(", ")");
            for (int i = 0; i < parts.size(); i++) {
                Field field = anatomy.fields.get(i);
                text.add(Types.storedName(field, field.getName()) + ":"
                        + parts.get(i).descriptor());
            }
            return text.toString();
        }

        @Override
        public void write(Object key, ByteWriter out, boolean whole) {
            @Nullable Object[] components = anatomy.components(key);
            for (int i = 0; i < parts.size(); i++) {
                try {
                    parts.get(i).write(present(components[i]), out, false);
                } catch (Fault fault) {
                    throw fault.within("." + anatomy.fields.get(i).getName());
                }
            }
            anatomy.remake(components);
        }

        @Override
        public Object read(ByteReader in, boolean whole) {
            Object[] components = new Object[parts.size()];
            for (int i = 0; i < components.length; i++) {
                components[i] = parts.get(i).read(in, false);
            }
            return anatomy.make(components);
        }
    }
}
