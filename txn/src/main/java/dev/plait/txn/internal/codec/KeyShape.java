package dev.plait.txn.internal.codec;

import dev.plait.txn.Keyspace;
import dev.plait.txn.TableDefinitionException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/**
 * Which columns of a row make up a key, checked against the key's type.
 *
 * @param columns of the row, in the key's order
 * @param parts the matching components of the key; a key that is not composite is its own only part
 */
public record KeyShape(List<Column> columns, List<Column> parts) {
    /** Checks a definition, and returns its columns' names. With none given, they are those of the key's components. */
    public static List<String> check(String name, Class<?> row, Class<?> key, List<String> names) {
        return of(name, row, key, names).columns.stream().map(Column::name).toList();
    }

    static KeyShape of(Keyspace<?, ?> keyspace) {
        return of(keyspace.toString(), keyspace.rowType(), keyspace.keyType(), keyspace.keyColumns());
    }

    private static KeyShape of(String name, Class<?> row, Class<?> key, List<String> given) {
        if (!row.isRecord() || row.getTypeParameters().length > 0) {
            throw new TableDefinitionException("The rows of " + name + " must be a record without type parameters, and "
                    + row.getName() + " is not.");
        }
        List<Column> all = Column.allOf(row);
        boolean whole = !key.isRecord()
                || (given.size() == 1 && find(name, all, given.get(0)).type() == key);
        List<Column> parts = whole
                ? List.of(new Column("key", "key", Column.boxed(key), key, identity(Column.boxed(key))))
                : Column.allOf(key);
        List<String> names =
                given.isEmpty() && !whole ? parts.stream().map(Column::name).toList() : given;
        if (names.isEmpty() || names.size() != parts.size()) {
            throw new TableDefinitionException("The key of " + name + " is a " + key.getSimpleName() + " with "
                    + parts.size() + " part(s), but " + names.size() + " column(s) are named. Name one column for"
                    + " each part, and use a record for a key of several.");
        }
        List<Column> columns =
                names.stream().map(column -> find(name, all, column)).toList();
        for (int i = 0; i < columns.size(); i++) {
            if (columns.get(i).boxedType() != parts.get(i).boxedType()) {
                throw new TableDefinitionException("Column '" + names.get(i) + "' of " + name + " is a "
                        + columns.get(i).type().getSimpleName() + ", but the key has a "
                        + parts.get(i).type().getSimpleName() + " in its place. Give both the same type.");
            }
        }
        return new KeyShape(columns, parts);
    }

    private static MethodHandle identity(Class<?> type) {
        return MethodHandles.identity(Object.class).asType(MethodType.methodType(type, Object.class));
    }

    private static Column find(String name, List<Column> all, String column) {
        return all.stream()
                .filter(candidate -> candidate.name().equals(column))
                .findFirst()
                .orElseThrow(() -> new TableDefinitionException("The key of " + name + " names '" + column
                        + "', which its rows lack. Choose from "
                        + all.stream().map(Column::name).toList() + "."));
    }
}
