package dev.plait.benchmarks.internal.tpcc;

import dev.plait.txn.Table;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * SQLite with a write-ahead log, clustered tables and a cache that holds everything. It has one writer at a time, so
 * the workers share one connection. A transaction is a savepoint, and a whole group is one synced commit.
 */
final class SqliteStore implements Store {
    private final Sql sql;
    private final GroupCommit group;

    /** Stops the workers for a commit. A fair lock in place of the monitor would switch threads at each transaction. */
    private volatile CompletableFuture<Boolean> gate = CompletableFuture.completedFuture(true);

    SqliteStore(Path directory) throws SQLException {
        sql = new Sql("jdbc:sqlite:" + directory.resolve("tpcc.db") + "?jdbc.get_generated_keys=false");
        for (String pragma : List.of(
                "locking_mode=EXCLUSIVE",
                "journal_mode=WAL",
                "synchronous=FULL",
                "cache_size=-4000000",
                "temp_store=MEMORY",
                "wal_autocheckpoint=20000")) {
            sql.execute("PRAGMA " + pragma);
        }
        sql.createTables(" WITHOUT ROWID");
        sql.connection().setAutoCommit(false);
        group = new GroupCommit(this::commit);
    }

    @Override
    public synchronized void load(List<Record> rows) throws Exception {
        sql.insert(rows);
    }

    @Override
    public synchronized void loaded() throws SQLException {
        sql.execute("ANALYZE");
    }

    @Override
    public Session session() {
        SqlTransactions transactions = new SqlTransactions(sql);
        return request -> {
            gate.join();
            synchronized (this) {
                sql.update("SAVEPOINT one");
                try {
                    return group.release(transactions.run(request));
                } catch (Request.UnknownItem e) {
                    sql.update("ROLLBACK TO one");
                    return CompletableFuture.failedFuture(e);
                } finally {
                    sql.update("RELEASE one");
                }
            }
        };
    }

    @Override
    public synchronized <R extends Record> void scan(Table<?, R> table, Consumer<R> reader) throws Exception {
        sql.scan(table, reader);
    }

    @Override
    public void close() throws InterruptedException, SQLException {
        group.close();
        sql.close();
    }

    private void commit() throws SQLException {
        gate = new CompletableFuture<>();
        try {
            synchronized (this) {
                sql.connection().commit();
            }
        } finally {
            gate.complete(true);
        }
    }
}
