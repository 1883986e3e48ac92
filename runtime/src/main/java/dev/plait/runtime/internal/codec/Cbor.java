package dev.plait.runtime.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.dataformat.cbor.CBORFactory;
import com.fasterxml.jackson.dataformat.cbor.CBORGenerator;
import com.fasterxml.jackson.dataformat.cbor.CBORParser;
import dev.plait.runtime.internal.codec.Tree.Named;
import dev.plait.runtime.internal.codec.Tree.Shared;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a {@link Tree} into CBOR and back. It is the only class that loads Jackson.
 *
 * <pre>
 * Named                      27([name, content])
 * Shared, first of several   28(content)
 * Shared, again              29(how many 28s came before its own)
 * text with lone surrogates  27(["#utf16", big-endian bytes])
 * </pre>
 */
final class Cbor {
    private static final int NAMED = 27;
    private static final int SHAREABLE = 28;
    private static final int REFERENCE = 29;
    private static final String UTF16 = "#utf16";

    /** Enough for a small record, since the next block takes 1,000 bytes. */
    private static final int FIRST_BLOCK_BYTES = 256;

    /** A sorted map takes the most levels: its name, its order and entries, the entries, one entry. */
    private static final int MAX_NESTING = 4 * Tree.MAX_DEPTH + 2;

    private static final CBORFactory FACTORY = CBORFactory.builder()
            .enable(CBORGenerator.Feature.ENCODE_USING_STANDARD_NEGATIVE_BIGINT_ENCODING)
            .enable(CBORParser.Feature.DECODE_USING_STANDARD_NEGATIVE_BIGINT_ENCODING)
            .enable(CBORParser.Feature.READ_UNDEFINED_AS_EMBEDDED_OBJECT)
            .enable(CBORParser.Feature.READ_SIMPLE_VALUE_AS_EMBEDDED_OBJECT)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            // The default pool is a ThreadLocal, which gives every virtual thread new buffers.
            .recyclerPool(JsonRecyclerPools.newBoundedPool(64))
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_NESTING)
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(MAX_NESTING)
                    .build())
            .build();

    private final List<Shared> shared = new ArrayList<>();
    private final boolean allowShared;

    private Cbor(boolean allowShared) {
        this.allowShared = allowShared;
    }

    static byte[] write(Object tree) {
        // It grows without copying.
        ByteArrayBuilder bytes = new ByteArrayBuilder(FIRST_BLOCK_BYTES);
        try (CBORGenerator out = FACTORY.createGenerator(bytes)) {
            new Cbor(true).write(tree, out);
        } catch (IOException e) {
            throw new Fault(String.valueOf(e.getMessage()), e);
        }
        return bytes.toByteArray();
    }

    static @Nullable Object read(byte[] bytes, boolean allowShared) {
        try (CBORParser in = FACTORY.createParser(bytes)) {
            in.nextToken();
            Object tree = new Cbor(allowShared).read(in);
            if (in.nextToken() != null) {
                throw new IOException("more follows the value");
            }
            return tree;
        } catch (IOException e) {
            String reason = Tree.quote(String.valueOf(e.getMessage()));
            throw new Fault("the bytes are damaged, or another codec wrote them: " + reason + ".", e);
        }
    }

    private void write(@Nullable Object node, CBORGenerator out) throws IOException {
        if (node == null) {
            out.writeNull();
        } else if (node instanceof String text) {
            writeText(text, out);
        } else if (node instanceof Long number) {
            out.writeNumber(number.longValue());
        } else if (node instanceof byte[] bytes) {
            out.writeBinary(bytes);
        } else if (node instanceof Boolean flag) {
            out.writeBoolean(flag);
        } else if (node instanceof Double number) {
            out.writeNumber(number.doubleValue());
        } else if (node instanceof Float number) {
            out.writeNumber(number.floatValue());
        } else if (node instanceof BigInteger number) {
            out.writeNumber(number);
        } else if (node instanceof BigDecimal number) {
            out.writeNumber(number);
        } else if (node instanceof Shared object) {
            writeShared(object, out);
        } else if (node instanceof Named named) {
            out.writeTag(NAMED);
            write(Arrays.asList(named.name(), named.content()), out);
        } else if (node instanceof List<?> items) {
            out.writeStartArray(null, items.size());
            for (Object item : items) {
                write(item, out);
            }
            out.writeEndArray();
        } else {
            Map<?, ?> fields = (Map<?, ?>) node;
            out.writeStartObject(null, fields.size());
            for (Map.Entry<?, ?> field : fields.entrySet()) {
                out.writeFieldName((String) field.getKey());
                write(field.getValue(), out);
            }
            out.writeEndObject();
        }
    }

    private void writeText(String text, CBORGenerator out) throws IOException {
        if (Scalars.isUnicode(text)) {
            byte[] utf8 = text.getBytes(UTF_8);
            out.writeRawUTF8String(utf8, 0, utf8.length);
        } else {
            ByteBuffer units = ByteBuffer.allocate(2 * text.length());
            units.asCharBuffer().put(text);
            write(new Named(UTF16, units.array()), out);
        }
    }

    private void writeShared(Shared object, CBORGenerator out) throws IOException {
        if (object.index >= 0) {
            out.writeTag(REFERENCE);
            out.writeNumber(object.index);
            return;
        }
        if (object.repeated) {
            object.index = shared.size();
            shared.add(object);
            out.writeTag(SHAREABLE);
        }
        write(object.content, out);
    }

    private @Nullable Object read(CBORParser in) throws IOException {
        CBORParser.TagList tags = in.getCurrentTags();
        if (tags.isEmpty()) {
            return readUntagged(in);
        }
        boolean named = tags.contains(NAMED);
        if (named && tags.size() == 1) {
            return named(readUntagged(in));
        } else if (allowShared && tags.getFirstTag() == SHAREABLE && tags.size() == (named ? 2 : 1)) {
            Shared object = new Shared();
            shared.add(object);
            object.content = named ? named(readUntagged(in)) : readUntagged(in);
            return object;
        } else if (tags.getFirstTag() == REFERENCE && tags.size() == 1) {
            if (readUntagged(in) instanceof Long index && index >= 0 && index < shared.size()) {
                return shared.get(index.intValue());
            }
            throw new IOException("a reference to nothing");
        } else if (tags.size() == 1 && tags.getFirstTag() >= 2 && tags.getFirstTag() <= 4) {
            // Big numbers, which the parser has already put together.
            return readUntagged(in);
        }
        throw new IOException("tag " + tags.getFirstTag());
    }

    private static Object named(@Nullable Object node) throws IOException {
        if (!(node instanceof List<?> parts) || parts.size() != 2 || !(parts.get(0) instanceof String name)) {
            throw new IOException("a malformed name");
        }
        if (name.equals(UTF16) && parts.get(1) instanceof byte[] units && units.length % 2 == 0) {
            return ByteBuffer.wrap(units).asCharBuffer().toString();
        }
        return new Named(name, parts.get(1));
    }

    private @Nullable Object readUntagged(CBORParser in) throws IOException {
        JsonToken token = in.currentToken();
        if (token == null) {
            throw new IOException("an early end");
        }
        return switch (token) {
            case VALUE_NULL -> null;
            case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
            case VALUE_STRING -> in.getText();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
                Number number = in.getNumberValueExact();
                yield number instanceof Integer small ? Long.valueOf(small) : number;
            }
            case START_ARRAY -> {
                // No stated length is believed: memory grows only with the items that are really there.
                List<@Nullable Object> items = new ArrayList<>(0);
                while (in.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(in));
                }
                yield items.isEmpty() ? List.of() : items;
            }
            case START_OBJECT -> readFields(in);
            default -> {
                if (in.getEmbeddedObject() instanceof byte[] bytes) {
                    yield bytes;
                }
                throw new IOException("an item of an unknown kind");
            }
        };
    }

    private Map<String, @Nullable Object> readFields(CBORParser in) throws IOException {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>(2);
        while (in.nextToken() != JsonToken.END_OBJECT) {
            String name = in.currentName();
            if (in.nextToken() == null || fields.containsKey(name)) {
                throw new IOException("a field that is cut off or repeated");
            }
            fields.put(name, read(in));
        }
        return fields.isEmpty() ? Map.of() : fields;
    }
}
