package dev.plait.txn.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.txn.Keyspace;
import dev.plait.txn.internal.tree.Key;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes the bytes of one table's or index's key, from a key, from its first parts, or straight from a row. */
public final class KeyCodec {
    public static final int MAX_KEY_BYTES = 1024;

    private static final MethodType TEST = MethodType.methodType(boolean.class, Object.class);

    private final String name;
    private final Class<?> keyType;
    private final List<Column> columns;
    private final List<MethodHandle> partWriters = new ArrayList<>();
    private final MethodHandle fromKey;
    private final MethodHandle fromRow;

    public KeyCodec(Keyspace<?, ?> keyspace, CollectionSupport support) {
        KeyShape shape = KeyShape.of(keyspace);
        name = keyspace.toString();
        keyType = Column.boxed(keyspace.keyType());
        columns = shape.columns();
        List<MethodHandle> writers =
                columns.stream().map(column -> KeyParts.writer(column, support)).toList();
        writers.forEach(writer ->
                partWriters.add(writer.asType(MethodType.methodType(void.class, Output.class, Object.class))));
        fromKey = unlessNull(shape.parts(), writers);
        fromRow = unlessNull(columns, writers);
    }

    /** Uses the output as scratch space, as all these methods do. */
    public Key ofKey(Output scratch, Object key) {
        if (!keyType.isInstance(requireNonNull(key, "key"))) {
            throw new PlaitException("The keys of " + name + " are of " + keyType.getName() + ", not of "
                    + key.getClass().getName() + ".");
        }
        return present(encode(fromKey, scratch, key));
    }

    /** The row's key, or null if one of its columns is null. */
    public @Nullable Key ofRow(Output scratch, Object row) {
        return encode(fromRow, scratch, row);
    }

    public Key present(@Nullable Key key) {
        if (key == null) {
            throw new PlaitException("A key of " + name + " cannot hold null. Give a value for each of "
                    + columns.stream().map(Column::name).toList() + ".");
        }
        return key;
    }

    public Key ofPrefix(Output scratch, Object[] parts) {
        if (parts.length == 0 || parts.length > columns.size()) {
            throw new PlaitException("A prefix of " + name + " has 1 to " + columns.size() + " parts, not "
                    + parts.length + ". Give the first of "
                    + columns.stream().map(Column::name).toList() + ".");
        }
        scratch.truncate(0);
        for (int i = 0; i < parts.length; i++) {
            Object part = parts[i];
            Class<?> type = columns.get(i).boxedType();
            if (part != null && KeyParts.isInteger(type) && KeyParts.isInteger(part.getClass())) {
                KeyParts.putInteger(scratch, ((Number) part).longValue());
            } else if (type.isInstance(part)) {
                try {
                    partWriters.get(i).invokeExact(scratch, part);
                } catch (Throwable e) {
                    throw Column.unchecked(e);
                }
            } else {
                throw new PlaitException("Part " + (i + 1) + " of a prefix of " + name + " is column '"
                        + columns.get(i).name() + "'. Give a " + type.getSimpleName() + ", not "
                        + (part == null ? "null" : "a " + part.getClass().getSimpleName()) + ".");
            }
        }
        return finish(scratch);
    }

    /** Whether it is certain that a row's key cannot be changed in place, as an array could. */
    public boolean isImmutable() {
        return columns.stream()
                .map(Column::type)
                .allMatch(type -> type.isPrimitive() || type.isEnum() || type == String.class);
    }

    /** The row's key as text, for a message. */
    public String describe(Object row) {
        StringJoiner text = new StringJoiner(", ");
        for (Column column : columns) {
            try {
                Object value = column.getter().invoke(row);
                text.add(column.name() + "="
                        + (value instanceof byte[] raw ? HexFormat.of().formatHex(raw) : value));
            } catch (Throwable e) {
                throw Column.unchecked(e);
            }
        }
        return text.toString();
    }

    private @Nullable Key encode(MethodHandle writer, Output scratch, Object source) {
        scratch.truncate(0);
        try {
            writer.invokeExact(scratch, source);
        } catch (Throwable e) {
            throw Column.unchecked(e);
        }
        return scratch.size() == 0 ? null : finish(scratch);
    }

    private Key finish(Output scratch) {
        if (scratch.size() > MAX_KEY_BYTES) {
            throw new TooLargeException("A key of " + name + " takes " + scratch.size() + " bytes, and the limit is "
                    + MAX_KEY_BYTES + ". Use a shorter key, such as a hash of this one.");
        }
        return new Key(scratch.array(), 0, scratch.size());
    }

    /** A writer of all the parts that writes nothing if one is null. */
    private static MethodHandle unlessNull(List<Column> sources, List<MethodHandle> writers) {
        MethodHandle all = Column.inTurn(IntStream.range(0, sources.size())
                .mapToObj(i -> sources.get(i).fromRecord(writers.get(i)))
                .toList());
        MethodHandle isNull = Column.method(MethodHandles.lookup(), Objects.class, "isNull");
        for (Column source : sources) {
            if (!source.type().isPrimitive()) {
                MethodHandle test = MethodHandles.filterReturnValue(
                        source.getter(), isNull.asType(TEST.changeParameterType(0, source.type())));
                all = MethodHandles.guardWithTest(
                        MethodHandles.dropArguments(test, 0, Output.class), MethodHandles.empty(all.type()), all);
            }
        }
        return all;
    }
}
