package dev.plait.runtime.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.internal.codec.Tree.Named;
import dev.plait.runtime.internal.codec.Tree.Shared;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Stored values as people read and write them, with no class at hand. A document is what JSON can hold: null, a Boolean,
 * a Number, a String, or a List or Map of documents.
 *
 * <pre>
 * bytes                          {"@bytes": Base64}
 * a subtype, or a sorted kind    {"@Name": content}
 * NaN and the infinities         their names, as text
 * an object met more than once   {"@id": n, "@value": content}, and then {"@ref": n}
 * </pre>
 */
public final class Documents {
    private static final String BYTES = "@bytes";

    private Documents() {}

    /** What is not one of Plait's values is shown as bytes. */
    public static @Nullable Object ofStored(byte[] stored) {
        try {
            return of(Scalars.read(stored, true), new IdentityHashMap<>());
        } catch (Fault | StackOverflowError e) {
            return ofBytes(stored);
        }
    }

    /** For a collection's argument: bytes, or an array of them, each of which is a stored value or else a raw one. */
    public static @Nullable Object ofPacked(byte[] stored, boolean raw) {
        Function<@Nullable Object, @Nullable Object> unpack = node -> node instanceof byte[] bytes
                ? (raw ? ofRaw(bytes) : ofStored(bytes))
                : of(node, new IdentityHashMap<>());
        try {
            Object node = Scalars.read(stored, false);
            return node instanceof List<?> items ? items.stream().map(unpack).toList() : unpack.apply(node);
        } catch (Fault e) {
            return ofBytes(stored);
        }
    }

    /** Text if it is UTF-8, and otherwise bytes. */
    public static Object ofRaw(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : ofBytes(bytes);
    }

    static Object ofBytes(byte[] bytes) {
        return Map.of(BYTES, Base64.getEncoder().encodeToString(bytes));
    }

    static @Nullable Object of(@Nullable Object node, IdentityHashMap<Shared, Long> met) {
        if (node instanceof byte[] bytes) {
            return ofBytes(bytes);
        } else if (node instanceof Double || node instanceof Float) {
            return Double.isFinite(((Number) node).doubleValue()) ? node : node.toString();
        } else if (node instanceof Named named) {
            return Collections.singletonMap("@" + named.name(), of(named.content(), met));
        } else if (node instanceof List<?> nodes) {
            List<@Nullable Object> items = new ArrayList<>(nodes.size());
            nodes.forEach(item -> items.add(of(item, met)));
            return items;
        }
        Map<Object, @Nullable Object> fields = new LinkedHashMap<>();
        if (node instanceof Map<?, ?> stored) {
            stored.forEach((name, field) -> fields.put(name, of(field, met)));
        } else if (node instanceof Shared shared) {
            Long earlier = met.putIfAbsent(shared, (long) met.size());
            fields.put(earlier == null ? "@id" : "@ref", met.get(shared));
            if (earlier == null) {
                fields.put("@value", of(shared.content, met));
            }
        } else {
            return node;
        }
        return fields;
    }

    /** Reads one JSON value, or throws {@link CodecException}. Numbers stay exact. */
    public static @Nullable Object parse(String json) {
        JsonFactory factory = JsonFactory.builder()
                .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .build();
        try (JsonParser in = factory.createParser(json)) {
            Object document = parse(in, in.nextToken());
            if (in.nextToken() != null) {
                throw new IOException("more follows the value");
            }
            return document;
        } catch (IOException | NumberFormatException e) {
            String reason = e instanceof JsonProcessingException syntax ? syntax.getOriginalMessage() : e.getMessage();
            throw new CodecException(Tree.quote(json) + " is not JSON: "
                    + String.valueOf(reason).split("[(:\n]", -1)[0].strip()
                    + ". Put text in double quotes, and the whole in single quotes for the shell.");
        }
    }

    private static @Nullable Object parse(JsonParser in, @Nullable JsonToken token) throws IOException {
        if (token == null) {
            throw new IOException("it is empty");
        } else if (token == JsonToken.START_ARRAY) {
            List<@Nullable Object> items = new ArrayList<>();
            while (in.nextToken() != JsonToken.END_ARRAY) {
                items.add(parse(in, in.currentToken()));
            }
            return items;
        } else if (token == JsonToken.START_OBJECT) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            while (in.nextToken() != JsonToken.END_OBJECT) {
                fields.put(in.currentName(), parse(in, in.nextToken()));
            }
            return fields;
        } else if (token == JsonToken.VALUE_NUMBER_INT) {
            return Leaf.BIG_INTEGER.write(in.getBigIntegerValue());
        } else if (token == JsonToken.VALUE_NUMBER_FLOAT) {
            BigDecimal exact = in.getDecimalValue();
            return exact.signum() == 0 && in.getText().startsWith("-") ? (Object) (-0.0) : exact;
        }
        return token == JsonToken.VALUE_STRING ? in.getText() : token.isBoolean() ? in.getBooleanValue() : null;
    }

    /** The name and content of {@code {"@Name": content}}, or null for any other document. */
    static @Nullable Named named(@Nullable Object document) {
        if (document instanceof Map<?, ?> fields && fields.size() == 1) {
            Map.Entry<?, ?> only = fields.entrySet().iterator().next();
            if (only.getKey() instanceof String name && name.startsWith("@")) {
                return new Named(name.substring(1), only.getValue());
            }
        }
        return null;
    }

    /** Text stands for its UTF-8. */
    static byte[] toBytes(@Nullable Object document) {
        if (document instanceof String text && Scalars.isUnicode(text)) {
            return text.getBytes(UTF_8);
        }
        try {
            if (document instanceof Map<?, ?> fields
                    && fields.size() == 1
                    && fields.get(BYTES) instanceof String base64) {
                return Base64.getDecoder().decode(base64);
            }
        } catch (IllegalArgumentException e) {
            // It is told below.
        }
        throw expected("text, or {\"@bytes\": \"Base64\"}", document);
    }

    /** Whether the type's values are written as text. */
    static boolean isText(Leaf leaf) {
        return !Number.class.isAssignableFrom(leaf.type)
                && !EnumSet.of(Leaf.BOOLEAN, Leaf.ATOMIC_BOOLEAN, Leaf.YEAR, Leaf.BYTES, Leaf.BIT_SET)
                        .contains(leaf);
    }

    static Leaf leafNamed(String simpleName) {
        return Arrays.stream(Leaf.values())
                .filter(leaf -> leaf.type.getSimpleName().equals(simpleName))
                .findAny()
                .orElseThrow(() ->
                        new Fault("this version of Plait knows no type " + Tree.quote(simpleName) + ". Upgrade it."));
    }

    /** The value itself, which the application's own decoder has made from the document. */
    static Object toLeaf(Leaf leaf, @Nullable Object document) {
        if (leaf == Leaf.BYTES || leaf == Leaf.BIT_SET) {
            return leaf.read(toBytes(document));
        }
        try {
            Object value = leaf.read(
                    leaf == Leaf.DOUBLE || leaf == Leaf.FLOAT ? real(leaf, document) : requireNonNull(document));
            // Locale makes something of any text.
            if (leaf != Leaf.LOCALE || ((String) leaf.write(value)).equalsIgnoreCase((String) document)) {
                return value;
            }
        } catch (RuntimeException e) {
            // Its own message speaks of stored data.
        }
        throw expected("a value of type " + leaf.type.getSimpleName(), document);
    }

    private static Object real(Leaf leaf, @Nullable Object document) {
        String text = String.valueOf(document);
        double number = leaf == Leaf.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
        if (Double.isFinite(number) != document instanceof Number
                || !(document instanceof Number || text.equals(Double.toString(number)))) {
            throw new NumberFormatException(text);
        }
        return number;
    }

    static Fault expected(String what, @Nullable Object document) {
        String found = document instanceof String text
                ? "the text " + Tree.quote(text)
                : document instanceof List<?>
                        ? "an array"
                        : document instanceof Map<?, ?> ? "an object" : String.valueOf(document);
        return new Fault("it must be " + what + ", not " + found + ".");
    }
}
