package dev.plait.benchmarks.internal.tpcc;

import dev.plait.txn.Table;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** H2, embedded, with a connection for each worker and a cache that holds everything, at read committed. */
final class H2Store implements Store {
    private static final String DEADLOCK = "40001";

    private final String url;
    private final Sql main;
    private final Sql syncing;
    private final GroupCommit group;

    H2Store(Path directory) throws SQLException {
        url = "jdbc:h2:" + directory.resolve("tpcc").toAbsolutePath()
                + ";CACHE_SIZE=2000000;LOCK_TIMEOUT=30000;MAX_COMPACT_TIME=0";
        main = new Sql(url);
        main.createTables("");
        main.connection().setAutoCommit(false);
        syncing = new Sql(url);
        group = new GroupCommit(() -> syncing.update("CHECKPOINT SYNC"));
    }

    @Override
    public void load(List<Record> rows) throws Exception {
        main.insert(rows);
        main.connection().commit();
    }

    @Override
    public void loaded() throws SQLException {
        main.execute("ANALYZE");
    }

    @Override
    public Session session() throws SQLException {
        Sql sql = new Sql(url);
        sql.connection().setAutoCommit(false);
        SqlTransactions transactions = new SqlTransactions(sql);
        return request -> {
            while (true) {
                try {
                    Request.Reply reply = transactions.run(request);
                    sql.connection().commit();
                    return group.release(reply);
                } catch (Request.UnknownItem e) {
                    sql.connection().rollback();
                    return CompletableFuture.failedFuture(e);
                } catch (SQLException e) {
                    if (!DEADLOCK.equals(e.getSQLState())) {
                        throw e;
                    }
                    sql.connection().rollback();
                }
            }
        };
    }

    @Override
    public <R extends Record> void scan(Table<?, R> table, Consumer<R> reader) throws Exception {
        main.scan(table, reader);
    }

    @Override
    public void close() throws InterruptedException, SQLException {
        group.close();
        main.execute("SHUTDOWN");
    }
}
