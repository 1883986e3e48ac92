package dev.plait.txn.internal.codec;

import dev.plait.runtime.StoredAs;
import dev.plait.txn.Index;
import dev.plait.txn.Keyspace;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table's or index's definition as the text that is stored. It has all that decides the meaning of stored bytes, and
 * no name of a record or enum class, so those can be renamed.
 */
public final class Definitions {
    private Definitions() {}

    public static String describe(Keyspace<?, ?> keyspace) {
        List<Column> columns = KeyShape.of(keyspace).columns();
        String key = describe(columns, true, new ArrayList<>());
        if (keyspace instanceof Index<?, ?> index) {
            return (index.isUnique() ? "unique index " : "index ") + key;
        }
        return "rows " + describe(keyspace.rowType(), false, new ArrayList<>()) + " key " + key;
    }

    /** Whether the two are the same, except for constants added to the end of a key's enum. */
    public static boolean fits(String stored, String declared) {
        // Braces hold the constants, so those are at the odd positions.
        String[] before = stored.split("[{}]", -1);
        String[] now = declared.split("[{}]", -1);
        return before.length == now.length
                && IntStream.range(0, now.length)
                        .allMatch(i -> now[i].equals(before[i]) || (i % 2 == 1 && now[i].startsWith(before[i] + ", ")));
    }

    private static String describe(List<Column> columns, boolean inKey, List<Class<?>> enclosing) {
        return columns.stream()
                .map(column -> describe(column.genericType(), inKey, enclosing) + " " + column.storedName())
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private static String describe(Type type, boolean inKey, List<Class<?>> enclosing) {
        if (type instanceof ParameterizedType generic) {
            return describe(generic.getRawType(), inKey, enclosing)
                    + Arrays.stream(generic.getActualTypeArguments())
                            .map(argument -> describe(argument, inKey, enclosing))
                            .collect(Collectors.joining(", ", "<", ">"));
        } else if (type instanceof GenericArrayType array) {
            return describe(array.getGenericComponentType(), inKey, enclosing) + "[]";
        } else if (type instanceof WildcardType wildcard) {
            return describe(wildcard.getUpperBounds()[0], inKey, enclosing);
        }
        return type instanceof Class<?> plain ? describeClass(plain, inKey, enclosing) : type.getTypeName();
    }

    private static String describeClass(Class<?> type, boolean inKey, List<Class<?>> enclosing) {
        if (type.isArray()) {
            return describe(type.getComponentType(), inKey, enclosing) + "[]";
        } else if (type.isEnum()) {
            // A key holds a constant's position, and a row its name.
            return inKey ? "enum " + constants(type) : "enum";
        } else if (enclosing.contains(type)) {
            return "record " + enclosing.indexOf(type);
        } else if (type.isRecord()) {
            List<Class<?>> within = new ArrayList<>(enclosing);
            within.add(type);
            return describe(Column.allOf(type), inKey, within);
        }
        StoredAs alias = type.getAnnotation(StoredAs.class);
        return alias == null ? type.getSimpleName() : alias.value();
    }

    private static String constants(Class<?> type) {
        StringJoiner names = new StringJoiner(", ", "{", "}");
        for (Object constant : type.getEnumConstants()) {
            String name = ((Enum<?>) constant).name();
            try {
                StoredAs alias = type.getField(name).getAnnotation(StoredAs.class);
                names.add(alias == null ? name : alias.value());
            } catch (NoSuchFieldException e) {
                throw new LinkageError(name, e);
            }
        }
        return names.toString();
    }
}
