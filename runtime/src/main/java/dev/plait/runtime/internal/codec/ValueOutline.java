package dev.plait.runtime.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.internal.codec.Tree.Named;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The structure of a value type, without its classes. It turns {@link Documents} into bytes that the type can read. What
 * only code knows, such as a record's validation, is not in it.
 *
 * <pre>
 * outline = version:u8 count node*       the first is the whole type; no bytes at all stand for an unknown one
 * node    = sort nullable:u8 name count label* count index*
 * </pre>
 */
public final class ValueOutline implements Type {
    private static final int VERSION = 1;
    private static final int MAX_NAME_BYTES = 65_535;
    private static final String EVOLVED = " If the class has changed since the collection was made, add --force.";

    /** Their order is part of the format. */
    private enum Sort {
        LEAF,
        ENUM,
        CUSTOM,
        OPTIONAL,
        ARRAY,
        CONTAINER,
        SEALED,
        OBJECT
    }

    /** The labels are those of constants, subtypes or fields, or the kind of a container. */
    private record Node(Sort sort, boolean nullable, String name, List<String> labels, List<Integer> parts) {}

    private final List<Node> nodes;

    public ValueOutline(byte[] outline) {
        ByteReader in = new ByteReader(outline);
        try {
            nodes = outline.length == 0 || in.u8() != VERSION ? List.of() : in.list(ValueOutline::readNode);
        } catch (MalformedException e) {
            throw new CodecException("The stored description of the values has " + e.getMessage() + ". Upgrade Plait.");
        }
    }

    private static Node readNode(ByteReader in) {
        return new Node(
                in.choice(Sort.values()),
                in.bool(),
                in.string(MAX_NAME_BYTES),
                in.list(from -> from.string(MAX_NAME_BYTES)),
                in.list(from -> from.varInt(Integer.MAX_VALUE)));
    }

    static byte[] of(Shape top) {
        List<Shape> shapes = new ArrayList<>(List.of(top));
        for (int i = 0; i < shapes.size(); i++) {
            for (Shape part : shapes.get(i).parts()) {
                if (!shapes.contains(part)) {
                    shapes.add(part);
                }
            }
        }
        ByteWriter out = new ByteWriter().u8(VERSION).varLong(shapes.size());
        for (Shape shape : shapes) {
            Sort sort = sortOf(shape);
            out.choice(sort).bool(!shape.primitive);
            out.string(
                    shape instanceof SimpleShapes.OfBytes
                            ? "byte[]"
                            : sort == Sort.LEAF ? shape.boxed.getSimpleName() : Types.name(shape.type));
            out.list(labelsOf(shape, sort), ByteWriter::string)
                    .varLong(shape.parts().size());
            for (Shape part : shape.parts()) {
                out.varLong(shapes.indexOf(part));
            }
        }
        return out.toArray();
    }

    private static Sort sortOf(Shape shape) {
        if (shape instanceof SimpleShapes.OfLeaf || shape instanceof SimpleShapes.OfBytes) {
            return Sort.LEAF;
        } else if (shape instanceof SimpleShapes.OfEnum) {
            return Sort.ENUM;
        } else if (shape instanceof SimpleShapes.OfOptional) {
            return Sort.OPTIONAL;
        } else if (shape instanceof SimpleShapes.OfArray) {
            return Sort.ARRAY;
        } else if (shape instanceof SimpleShapes.OfSealed) {
            return Sort.SEALED;
        }
        return shape instanceof ContainerShape
                ? Sort.CONTAINER
                : shape instanceof ObjectShape ? Sort.OBJECT : Sort.CUSTOM;
    }

    private static List<String> labelsOf(Shape shape, Sort sort) {
        return switch (sort) {
            case ENUM ->
                List.copyOf(SimpleShapes.OfEnum.storedNames(shape.boxed).values());
            case SEALED ->
                shape.parts().stream()
                        .map(part -> Types.storedName(part.boxed, part.boxed.getSimpleName()))
                        .toList();
            case CONTAINER -> List.of(requireNonNull(Kind.defaultFor(shape.boxed)).storedName);
            default -> List.copyOf(shape.fieldNames());
        };
    }

    /** Whether a value is one piece of text, so that it needs no quotes. */
    public boolean isText() {
        if (nodes.isEmpty()) {
            return false;
        }
        Node top = nodes.get(0);
        return top.sort == Sort.ENUM || (top.sort == Sort.LEAF && Documents.isText(Documents.leafNamed(top.name)));
    }

    public boolean isBytes() {
        return nodes.isEmpty()
                || nodes.get(0).sort == Sort.CUSTOM
                || nodes.get(0).name.equals("byte[]");
    }

    public @Nullable Object toDocument(byte[] stored) {
        return nodes.isEmpty() ? Documents.ofBytes(stored) : Documents.ofStored(stored);
    }

    /**
     * Throws {@link CodecException} unless the type is known to read the result.
     *
     * @param trusting also accepts what a later version of the type, or the application's own codec, might read
     */
    public byte[] fromDocument(@Nullable Object document, boolean trusting) {
        try {
            if (document == null) {
                throw new Fault("a collection cannot hold null.");
            }
            return nodes.isEmpty()
                    ? custom(document, trusting)
                    : Scalars.write(convert(nodes.get(0), document, trusting, 1));
        } catch (Fault e) {
            throw Fault.report("store", this, e);
        }
    }

    @Override
    public String toString() {
        return nodes.isEmpty() ? "the value" : nodes.get(0).name;
    }

    private @Nullable Object convert(Node node, @Nullable Object document, boolean trusting, int depth) {
        if (depth >= Tree.MAX_DEPTH) {
            throw new Fault("it nests more than " + Tree.MAX_DEPTH + " deep.");
        } else if (document == null && node.nullable) {
            return null;
        }
        return switch (node.sort) {
            case LEAF -> leaf(Documents.leafNamed(node.name), document, trusting);
            case ENUM -> {
                if (!(document instanceof String name) || !(trusting || node.labels.contains(name))) {
                    throw new Fault("it must be one of " + node.labels + "." + EVOLVED);
                }
                yield name;
            }
            case CUSTOM -> custom(document, trusting);
            case OPTIONAL -> {
                if (!(document instanceof List<?> items) || items.size() > 1 || items.contains(null)) {
                    throw Documents.expected("[] or [value], for an Optional", document);
                }
                yield items(part(node, 0), items, trusting, depth);
            }
            case ARRAY -> items(part(node, 0), document, trusting, depth);
            case CONTAINER -> container(node, document, trusting, depth);
            case SEALED -> subtype(node, document, trusting, depth);
            case OBJECT -> fields(node, document, trusting, depth);
        };
    }

    private static Object leaf(Leaf leaf, @Nullable Object document, boolean trusting) {
        // A whole number's type may have been widened.
        boolean widened =
                trusting && document instanceof Long && (leaf == Leaf.BYTE || leaf == Leaf.SHORT || leaf == Leaf.INT);
        return widened ? requireNonNull(document) : leaf.write(Documents.toLeaf(leaf, document));
    }

    private static byte[] custom(@Nullable Object document, boolean trusting) {
        if (!trusting) {
            throw new Fault(
                    "only the application's own codec knows which bytes it can read. Add --force to store these.");
        }
        return Documents.toBytes(document);
    }

    private Node part(Node node, int index) {
        return nodes.get(node.parts.get(index));
    }

    private @Nullable Object within(String step, Node node, @Nullable Object document, boolean trusting, int depth) {
        try {
            return convert(node, document, trusting, depth + 1);
        } catch (Fault fault) {
            throw fault.within(step);
        }
    }

    private List<@Nullable Object> items(Node item, @Nullable Object document, boolean trusting, int depth) {
        if (!(document instanceof List<?> given)) {
            throw Documents.expected("an array", document);
        }
        List<@Nullable Object> items = new ArrayList<>();
        given.forEach(each -> items.add(within("[" + items.size() + "]", item, each, trusting, depth)));
        return items;
    }

    /** Of the kinds that a value can have, the sorted ones come with their order. */
    private Object container(Node node, @Nullable Object document, boolean trusting, int depth) {
        Kind declared = requireNonNull(Kind.named(node.labels.get(0)));
        Named named = Documents.named(document);
        Kind kind = named == null ? null : Kind.named(named.name());
        if (named == null || kind == null || kind.isMap() != declared.isMap()) {
            return content(node, declared, document, trusting, depth);
        } else if (!kind.isSorted()) {
            return new Named(
                    kind.storedName,
                    content(
                            node,
                            Set.class.isAssignableFrom(declared.type) ? declared : kind,
                            named.content(),
                            trusting,
                            depth));
        } else if (named.content() instanceof List<?> pair && pair.size() == 2) {
            if (pair.get(0) != null) {
                var unused = Comparators.named(pair.get(0));
            }
            return new Named(
                    kind.storedName, Arrays.asList(pair.get(0), content(node, kind, pair.get(1), trusting, depth)));
        }
        throw Documents.expected("[order, items]", named.content());
    }

    private List<?> content(Node node, Kind kind, @Nullable Object document, boolean trusting, int depth) {
        List<@Nullable Object> items =
                kind.isMap() ? pairs(node, document, trusting, depth) : items(part(node, 0), document, trusting, depth);
        boolean takesNull = EnumSet.of(Kind.ARRAY_LIST, Kind.LINKED_LIST, Kind.LINKED_HASH_SET, Kind.LINKED_HASH_MAP)
                .contains(kind);
        Set<ByteBuffer> keys = new HashSet<>();
        for (Object item : items) {
            List<?> parts = kind.isMap() ? Tree.pair(item) : Collections.singletonList(item);
            if (!takesNull && parts.contains(null)) {
                throw new Fault("a " + kind.storedName + " cannot hold null.");
            } else if ((kind.isMap() || Set.class.isAssignableFrom(kind.type))
                    && !keys.add(ByteBuffer.wrap(Scalars.write(parts.get(0))))) {
                throw new Fault("it has the same " + (kind.isMap() ? "key" : "item") + " twice.");
            }
        }
        return items;
    }

    private List<@Nullable Object> pairs(Node node, @Nullable Object document, boolean trusting, int depth) {
        Object given = document instanceof Map<?, ?> fields
                ? fields.entrySet().stream()
                        .map(field -> Arrays.<@Nullable Object>asList(field.getKey(), field.getValue()))
                        .toList()
                : document;
        if (!(given instanceof List<?> entries)
                || !entries.stream().allMatch(entry -> entry instanceof List<?> pair && pair.size() == 2)) {
            throw Documents.expected("an object, or an array of [key, value]", document);
        }
        List<@Nullable Object> pairs = new ArrayList<>();
        for (Object entry : entries) {
            String step = "[" + pairs.size() + "]";
            pairs.add(Arrays.asList(
                    within(step, part(node, 0), Tree.pair(entry).get(0), trusting, depth),
                    within(step, part(node, 1), Tree.pair(entry).get(1), trusting, depth)));
        }
        return pairs;
    }

    private Object subtype(Node node, @Nullable Object document, boolean trusting, int depth) {
        Named named = Documents.named(document);
        int index = named == null ? -1 : node.labels.indexOf(named.name());
        if (named == null || named.content() == null || (index < 0 && !trusting)) {
            throw new Fault("it must be {\"@Subtype\": ...}, with one of " + node.labels + "." + EVOLVED);
        }
        return new Named(
                named.name(),
                index < 0
                        ? guess(named.content())
                        : within("(" + named.name() + ")", part(node, index), named.content(), trusting, depth - 1));
    }

    private Object fields(Node node, @Nullable Object document, boolean trusting, int depth) {
        if (!(document instanceof Map<?, ?> given)) {
            throw Documents.expected("an object with the fields " + node.labels, document);
        } else if (!trusting && !given.keySet().equals(Set.copyOf(node.labels))) {
            throw new Fault("it must have the fields " + node.labels + ", and has " + given.keySet() + "." + EVOLVED);
        }
        Map<Object, @Nullable Object> fields = new LinkedHashMap<>();
        for (int i = 0; i < node.labels.size(); i++) {
            String name = node.labels.get(i);
            if (given.containsKey(name)) {
                fields.put(name, within("." + name, part(node, i), given.get(name), trusting, depth));
            }
        }
        given.forEach((name, field) -> fields.computeIfAbsent(name, unknown -> guess(field)));
        return fields;
    }

    /** For a part whose type is not known. A fraction is taken for a double. */
    private static @Nullable Object guess(@Nullable Object document) {
        Named named = Documents.named(document);
        if (named != null) {
            return named.name().equals("bytes")
                    ? Documents.toBytes(document)
                    : new Named(named.name(), guess(named.content()));
        } else if (document instanceof List<?> items) {
            return items.stream().map(ValueOutline::guess).toList();
        } else if (document instanceof Map<?, ?> given) {
            Map<Object, @Nullable Object> fields = new LinkedHashMap<>();
            given.forEach((name, field) -> fields.put(name, guess(field)));
            return fields;
        }
        return document instanceof BigDecimal fraction ? fraction.doubleValue() : document;
    }
}
