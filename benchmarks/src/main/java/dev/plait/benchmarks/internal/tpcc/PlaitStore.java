package dev.plait.benchmarks.internal.tpcc;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Plait;
import dev.plait.txn.Database;
import dev.plait.txn.Index;
import dev.plait.txn.Table;
import dev.plait.txn.Tx;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Plait's tables, through their public API and with default settings. */
public final class PlaitStore implements Store {
    private final Plait plait;
    private final Database db;

    private PlaitStore(String url, Function<Database.Builder, Database> opener) {
        plait = Plait.connect(url);
        try {
            Database.Builder builder = Database.builder(plait, "tpcc");
            Tables.ALL.forEach(builder::declare);
            Tables.INDEXES.forEach(builder::declare);
            db = opener.apply(builder);
        } catch (RuntimeException e) {
            plait.close();
            throw e;
        }
    }

    public static PlaitStore owning(String url) {
        return new PlaitStore(url, Database.Builder::open);
    }

    public static PlaitStore open(String url, Function<Database.Builder, Database> opener) {
        return new PlaitStore(url, opener);
    }

    static PlaitStore inMemory() {
        return new PlaitStore("mem:", Database.Builder::openInMemory);
    }

    public Database database() {
        return db;
    }

    @Override
    public void load(List<Record> rows) {
        db.transact(tx -> {
            rows.forEach(row -> tx.insert(Tables.of(row), row));
        });
    }

    @Override
    public void loaded() {}

    @Override
    public Session session() {
        KeyedTransactions transactions = new KeyedTransactions();
        return request -> {
            CompletableFuture<Request.Reply> reply =
                    db.transactAsync(tx -> transactions.run(request, new InTransaction(tx)));
            transactions.committed(request);
            return reply;
        };
    }

    @Override
    public <R extends Record> void scan(Table<?, R> table, Consumer<R> reader) {
        db.snapshot(tx -> {
            tx.scan(table).forEach(reader);
        });
    }

    @Override
    public void close() {
        db.close();
        plait.close();
    }

    private record InTransaction(Tx tx) implements Rows {
        @Override
        public <K, R extends Record> @Nullable R get(Table<K, R> table, K key) {
            return tx.get(table, key);
        }

        @Override
        public <K, R extends Record> List<@Nullable R> getAll(Table<K, R> table, List<K> keys, boolean forUpdate) {
            return tx.getAll(table, keys);
        }

        @Override
        public <K, R extends Record> R getForUpdate(Table<K, R> table, K key) {
            return requireNonNull(tx.get(table, key));
        }

        @Override
        public <R extends Record> void insert(Table<?, R> table, R row) {
            tx.insert(table, row);
        }

        @Override
        public <R extends Record> void update(Table<?, R> table, R row) {
            tx.put(table, row);
        }

        @Override
        public <K> void delete(Table<K, ?> table, K key) {
            tx.delete(table, key);
        }

        @Override
        public <K, R extends Record> List<R> range(Table<K, R> table, K from, K before, int limit) {
            return tx.scan(table).from(from).before(before).limit(limit).toList();
        }

        @Override
        public <R extends Record> List<R> all(Index<?, R> index, Object... prefix) {
            return tx.scan(index).prefix(prefix).toList();
        }

        @Override
        public <R extends Record> R last(Index<?, R> index, Object... prefix) {
            return requireNonNull(tx.scan(index).prefix(prefix).reverse().first());
        }
    }
}
