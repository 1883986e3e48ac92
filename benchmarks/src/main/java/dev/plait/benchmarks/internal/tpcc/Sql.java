package dev.plait.benchmarks.internal.tpcc;

import dev.plait.txn.Index;
import dev.plait.txn.Keyspace;
import dev.plait.txn.Table;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A connection that prepares each statement once, and maps the tables' records to SQL. */
final class Sql implements AutoCloseable {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    Sql(String url) throws SQLException {
        connection = DriverManager.getConnection(url);
    }

    Connection connection() {
        return connection;
    }

    /** For a statement that runs once. */
    void execute(String text) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(text);
        }
    }

    void update(String text, Object... values) throws SQLException {
        bind(text, values).executeUpdate();
    }

    ResultSet query(String text, Object... values) throws SQLException {
        return bind(text, values).executeQuery();
    }

    /** The first row's columns, or an empty array if there is no row. */
    Object[] row(int columns, String text, Object... values) throws SQLException {
        try (ResultSet rows = query(text, values)) {
            return rows.next() ? fetch(rows, columns) : new Object[0];
        }
    }

    static Object[] fetch(ResultSet rows, int columns) throws SQLException {
        Object[] row = new Object[columns];
        for (int i = 0; i < columns; i++) {
            row[i] = rows.getObject(i + 1);
        }
        return row;
    }

    /** The suffix goes on the tables whose key has several columns. */
    void createTables(String compositeSuffix) throws SQLException {
        for (Table<?, ?> table : Tables.ALL) {
            String columns = Arrays.stream(table.rowType().getRecordComponents())
                    .map(column -> column.getName()
                            + (column.getType() == int.class
                                    ? " INTEGER"
                                    : column.getType() == long.class ? " BIGINT" : " VARCHAR(500)"))
                    .collect(Collectors.joining(", "));
            execute("CREATE TABLE " + table.name() + " (" + columns + ", PRIMARY KEY (" + keyOf(table) + "))"
                    + (table.keyColumns().size() > 1 ? compositeSuffix : ""));
        }
        for (Index<?, ?> index : Tables.INDEXES) {
            execute("CREATE INDEX " + index.name().replace('.', '_') + " ON "
                    + index.table().name() + " (" + keyOf(index) + ")");
        }
    }

    void insert(List<Record> rows) throws SQLException, ReflectiveOperationException {
        for (Record row : rows) {
            Object[] values = valuesOf(row);
            update(
                    "INSERT INTO " + Tables.of(row).name() + " VALUES (?" + ", ?".repeat(values.length - 1) + ")",
                    values);
        }
    }

    <R extends Record> void scan(Table<?, R> table, Consumer<R> reader)
            throws SQLException, ReflectiveOperationException {
        Class<?>[] types = Arrays.stream(table.rowType().getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        Constructor<R> constructor = table.rowType().getDeclaredConstructor(types);
        try (ResultSet rows = query("SELECT * FROM " + table.name() + " ORDER BY " + keyOf(table))) {
            while (rows.next()) {
                reader.accept(constructor.newInstance(fetch(rows, types.length)));
            }
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }

    private static Object[] valuesOf(Record row) throws ReflectiveOperationException {
        RecordComponent[] columns = row.getClass().getRecordComponents();
        Object[] values = new Object[columns.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = columns[i].getAccessor().invoke(row);
        }
        return values;
    }

    private static String keyOf(Keyspace<?, ?> keyspace) {
        return String.join(", ", keyspace.keyColumns());
    }

    private PreparedStatement bind(String text, Object[] values) throws SQLException {
        PreparedStatement statement = prepared.get(text);
        if (statement == null) {
            statement = connection.prepareStatement(text);
            prepared.put(text, statement);
        }
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        return statement;
    }
}
