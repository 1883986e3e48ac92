package dev.plait.runtime.internal.codec;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A key type that is known only by its descriptor. As a {@link Type} it opens a collection whose keys are their stored
 * bytes, and it turns those into {@link Documents} and back.
 */
public final class KeyOutline implements Type, KeyCodec<Object> {
    private static final Pattern WORD = Pattern.compile("[^{}<>(),:]+");

    private final String descriptor;
    private final Node top;
    private int position;
    private boolean opaque;

    private interface Node {
        @Nullable
        Object read(ByteReader in, boolean whole);

        void write(@Nullable Object document, ByteWriter out, boolean whole);
    }

    public KeyOutline(String descriptor) {
        this.descriptor = descriptor;
        Node parsed;
        try {
            parsed = parse();
        } catch (Fault e) {
            // A stored name with a bracket in it, or a type of a later version.
            parsed = custom();
        }
        this.top = position == descriptor.length() ? parsed : custom();
    }

    /** Whether a key is one piece of text, so that it needs no quotes. */
    public boolean isText() {
        return top instanceof Constant || (top instanceof Single single && Documents.isText(single.leaf));
    }

    public boolean isBytes() {
        return top instanceof Single single && single.leaf == Leaf.BYTES;
    }

    /** Whether part of a key is bytes that only the application's codec can judge. */
    public boolean isOpaque() {
        return opaque;
    }

    public @Nullable Object toDocument(byte[] key) {
        try {
            ByteReader in = new ByteReader(key);
            Object document = top.read(in, true);
            in.expectEnd();
            return document;
        } catch (RuntimeException e) {
            return Documents.ofBytes(key);
        }
    }

    /** Throws {@link CodecException} if the document is no key of this type. */
    public byte[] fromDocument(@Nullable Object document) {
        try {
            ByteWriter out = new ByteWriter();
            top.write(document, out, true);
            return out.toArray();
        } catch (Fault e) {
            throw Fault.report("make a key of type", this, e);
        }
    }

    @Override
    public byte[] encode(Object key) {
        return (byte[]) key;
    }

    @Override
    public Object decode(byte[] bytes) {
        return bytes;
    }

    @Override
    public String descriptor() {
        return descriptor;
    }

    @Override
    public boolean accepts(String storedDescriptor) {
        return descriptor.equals(storedDescriptor);
    }

    @Override
    public String toString() {
        return descriptor;
    }

    private Node parse() {
        if (take("enum{")) {
            List<String> names = new ArrayList<>();
            do {
                names.add(word());
            } while (take(","));
            return closed("}", new Constant(names));
        } else if (take("list<")) {
            return closed(">", new Sequence(parse()));
        } else if (take("(")) {
            Map<String, Node> parts = new LinkedHashMap<>();
            for (boolean more = !descriptor.startsWith(")", position); more; more = take(",")) {
                parts.put(closed(":", word()), parse());
            }
            return closed(")", new Tuple(parts));
        }
        String name = word();
        return name.equals("custom") ? custom() : new Single(Documents.leafNamed(name));
    }

    private Node custom() {
        opaque = true;
        return new Single(Leaf.BYTES);
    }

    private String word() {
        Matcher word = WORD.matcher(descriptor).region(position, descriptor.length());
        if (!word.lookingAt()) {
            throw new Fault("no name");
        }
        position = word.end();
        return word.group();
    }

    private <T> T closed(String end, T parsed) {
        if (!take(end)) {
            throw new Fault("no " + end);
        }
        return parsed;
    }

    private boolean take(String expected) {
        boolean found = descriptor.startsWith(expected, position);
        position += found ? expected.length() : 0;
        return found;
    }

    private record Single(Leaf leaf) implements Node {
        @Override
        public @Nullable Object read(ByteReader in, boolean whole) {
            return Documents.of(leaf.write(new LeafKey(leaf).read(in, whole)), new IdentityHashMap<>(0));
        }

        @Override
        public void write(@Nullable Object document, ByteWriter out, boolean whole) {
            new LeafKey(leaf).write(Documents.toLeaf(leaf, document), out, whole);
        }
    }

    private record Constant(List<String> names) implements Node {
        @Override
        public Object read(ByteReader in, boolean whole) {
            var unused = KeyBytes.readLong(in);
            return KeyBytes.readText(in, false);
        }

        @Override
        public void write(@Nullable Object document, ByteWriter out, boolean whole) {
            if (!(document instanceof String name) || !names.contains(name)) {
                throw Documents.expected("one of " + names, document);
            }
            KeyBytes.writeLong(names.indexOf(name), out);
            KeyBytes.writeText(name, out, false);
        }
    }

    private record Sequence(Node item) implements Node {
        @Override
        public Object read(ByteReader in, boolean whole) {
            List<@Nullable Object> items = new ArrayList<>();
            while (in.bool()) {
                items.add(item.read(in, false));
            }
            return items;
        }

        @Override
        public void write(@Nullable Object document, ByteWriter out, boolean whole) {
            if (!(document instanceof List<?> items)) {
                throw Documents.expected("an array", document);
            }
            items.forEach(each -> item.write(each, out.bool(true), false));
            out.bool(false);
        }
    }

    private record Tuple(Map<String, Node> parts) implements Node {
        @Override
        public Object read(ByteReader in, boolean whole) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            parts.forEach((name, part) -> fields.put(name, part.read(in, false)));
            return fields;
        }

        @Override
        public void write(@Nullable Object document, ByteWriter out, boolean whole) {
            if (!(document instanceof Map<?, ?> fields) || !fields.keySet().equals(parts.keySet())) {
                throw new Fault("it must be an object with exactly the fields " + parts.keySet() + ".");
            }
            parts.forEach((name, part) -> {
                try {
                    part.write(fields.get(name), out, false);
                } catch (Fault fault) {
                    throw fault.within("." + name);
                }
            });
        }
    }
}
