package dev.plait.benchmarks.internal.tpcc;

import dev.plait.benchmarks.internal.tpcc.Request.Reply;
import dev.plait.txn.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A system that runs TPC-C. */
interface Store extends AutoCloseable {
    /** One worker's connection. */
    interface Session {
        /** Runs the transaction on this thread. The future completes once it is durable. */
        CompletableFuture<Reply> run(Request request) throws Exception;
    }

    static Store create(String system, Path directory) throws Exception {
        return switch (system) {
            case "plait" -> PlaitStore.owning("file:" + directory);
            case "plait-memory" -> PlaitStore.inMemory();
            case "rocksdb" -> new RocksStore(directory);
            case "h2" -> new H2Store(directory);
            case "sqlite" -> new SqliteStore(directory);
            default -> throw new IllegalArgumentException(system);
        };
    }

    void load(List<Record> rows) throws Exception;

    /** Settles down after the last {@link #load}. */
    void loaded() throws Exception;

    Session session() throws Exception;

    /** Reads a whole table in key order, while nothing else runs. */
    <R extends Record> void scan(Table<?, R> table, Consumer<R> reader) throws Exception;
}
