package dev.plait.benchmarks.internal.tpcc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.Plait;
import dev.plait.txn.Index;
import dev.plait.txn.Keyspace;
import dev.plait.txn.Table;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.KeyCodec;
import dev.plait.txn.internal.codec.Output;
import dev.plait.txn.internal.codec.RowCodec;
import dev.plait.txn.internal.tree.Key;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.DataBlockIndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.Status;
import org.rocksdb.Transaction;
import org.rocksdb.WriteOptions;

/**
 * RocksDB's optimistic transactions, with a column family for each table and index, Bloom filters, no compression, and
 * a cache that holds everything. It borrows Plait's encodings. Only rows that are written are validated, so it does
 * less than a serializable store.
 */
final class RocksStore implements Store {
    /** An index maps its key, followed by the primary key, to the primary key. */
    private record Family<R extends Record>(ColumnFamilyHandle handle, KeyCodec keys, RowCodec<R> rows) {}

    private final IdentityHashMap<Keyspace<?, ?>, Family<?>> families = new IdentityHashMap<>();
    private final OptimisticTransactionDB db;
    private final WriteOptions writing;
    private final ReadOptions reading;
    private final GroupCommit group;

    RocksStore(Path directory) throws RocksDBException {
        RocksDB.loadLibrary();
        ColumnFamilyOptions options = new ColumnFamilyOptions()
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setMemtableWholeKeyFiltering(true)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setBlockCache(new LRUCache(4L << 30))
                        .setDataBlockIndexType(DataBlockIndexType.kDataBlockBinaryAndHash)
                        .setFilterPolicy(new BloomFilter(10)));
        List<Keyspace<?, ?>> keyspaces = new ArrayList<>(Tables.ALL);
        keyspaces.addAll(Tables.INDEXES);
        List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
        keyspaces.forEach(keyspace ->
                descriptors.add(new ColumnFamilyDescriptor(keyspace.name().getBytes(UTF_8), options)));
        descriptors.add(new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, options));
        List<ColumnFamilyHandle> handles = new ArrayList<>();
        DBOptions settings = new DBOptions()
                .setCreateIfMissing(true)
                .setCreateMissingColumnFamilies(true)
                .setManualWalFlush(true);
        db = OptimisticTransactionDB.open(settings, directory.toString(), descriptors, handles);
        try (Plait plait = Plait.connect("mem:")) {
            CollectionSupport support = plait.collectionSupport();
            for (int i = 0; i < keyspaces.size(); i++) {
                Keyspace<?, ?> keyspace = keyspaces.get(i);
                families.put(
                        keyspace,
                        new Family<>(
                                handles.get(i),
                                new KeyCodec(keyspace, support),
                                new RowCodec<>(keyspace.rowType(), support)));
            }
        }
        writing = new WriteOptions();
        reading = new ReadOptions();
        group = new GroupCommit(() -> db.flushWal(true));
    }

    @Override
    public void load(List<Record> rows) throws RocksDBException {
        try (Transaction transaction = db.beginTransaction(writing)) {
            Rows target = new InTransaction(transaction);
            rows.forEach(row -> target.insert(Tables.of(row), row));
            transaction.commit();
        }
    }

    @Override
    public void loaded() throws RocksDBException {
        for (Family<?> family : families.values()) {
            db.compactRange(family.handle);
        }
    }

    @Override
    public Session session() {
        KeyedTransactions transactions = new KeyedTransactions();
        Transaction reused = db.beginTransaction(writing);
        Rows rows = new InTransaction(reused);
        return request -> {
            while (true) {
                db.beginTransaction(writing, reused);
                try {
                    Request.Reply reply = transactions.run(request, rows);
                    reused.commit();
                    transactions.committed(request);
                    return group.release(reply);
                } catch (Request.UnknownItem e) {
                    reused.rollback();
                    return CompletableFuture.failedFuture(e);
                } catch (RocksDBException e) {
                    Status.Code code = e.getStatus().getCode();
                    if (code != Status.Code.Busy && code != Status.Code.TryAgain) {
                        throw e;
                    }
                }
            }
        };
    }

    @Override
    public <R extends Record> void scan(Table<?, R> table, Consumer<R> reader) {
        Family<R> family = family(table);
        try (RocksIterator rows = db.newIterator(family.handle)) {
            for (rows.seekToFirst(); rows.isValid(); rows.next()) {
                reader.accept(family.rows.read(new Input(rows.value())));
            }
        }
    }

    @Override
    public void close() throws InterruptedException {
        group.close();
        db.close();
    }

    @SuppressWarnings("unchecked") // It was made for that keyspace.
    private <R extends Record> Family<R> family(Keyspace<?, R> keyspace) {
        return (Family<R>) requireNonNull(families.get(keyspace));
    }

    private interface Call<T> {
        T run() throws RocksDBException;
    }

    private static <T> T unchecked(Call<T> call) {
        try {
            return call.run();
        } catch (RocksDBException e) {
            throw new IllegalStateException(e);
        }
    }

    private final class InTransaction implements Rows {
        private final Transaction transaction;
        private final Output scratch = new Output(1024);

        InTransaction(Transaction transaction) {
            this.transaction = transaction;
        }

        /** No transaction reads its own write this way, so it can pass by the write batch. */
        @Override
        public <K, R extends Record> @Nullable R get(Table<K, R> table, K key) {
            return read(family(table), bytes(family(table).keys.ofKey(scratch, key)));
        }

        @Override
        public <K, R extends Record> List<@Nullable R> getAll(Table<K, R> table, List<K> keys, boolean forUpdate) {
            Family<R> family = family(table);
            List<ColumnFamilyHandle> handles = Collections.nCopies(keys.size(), family.handle);
            List<byte[]> encoded = keys.stream()
                    .map(key -> bytes(family.keys.ofKey(scratch, key)))
                    .toList();
            List<@Nullable R> rows = new ArrayList<>(keys.size());
            for (byte[] value : unchecked(() -> forUpdate
                    ? transaction.multiGetForUpdateAsList(reading, handles, encoded)
                    : db.multiGetAsList(reading, handles, encoded))) {
                rows.add(value == null ? null : family.rows.read(new Input(value)));
            }
            return rows;
        }

        @Override
        public <K, R extends Record> R getForUpdate(Table<K, R> table, K key) {
            Family<R> family = family(table);
            byte[] bytes = bytes(family.keys.ofKey(scratch, key));
            return family.rows.read(
                    new Input(unchecked(() -> transaction.getForUpdate(reading, family.handle, bytes, true))));
        }

        @Override
        public <R extends Record> void insert(Table<?, R> table, R row) {
            update(table, row);
            for (Index<?, ?> index : Tables.INDEXES) {
                if (index.table() == table) {
                    Key primary = requireNonNull(family(table).keys.ofRow(scratch, row));
                    family(index).keys.ofRow(scratch, row);
                    scratch.putRaw(primary);
                    put(family(index), scratch.toArray(), bytes(primary));
                }
            }
        }

        @Override
        public <R extends Record> void update(Table<?, R> table, R row) {
            Family<R> family = family(table);
            byte[] key = bytes(requireNonNull(family.keys.ofRow(scratch, row)));
            scratch.truncate(0);
            family.rows.write(scratch, row);
            put(family, key, scratch.toArray());
        }

        @Override
        public <K> void delete(Table<K, ?> table, K key) {
            unchecked(() -> {
                transaction.delete(
                        family(table).handle, bytes(family(table).keys.ofKey(scratch, key)));
                return true;
            });
        }

        @Override
        public <K, R extends Record> List<R> range(Table<K, R> table, K from, K before, int limit) {
            Family<R> family = family(table);
            return values(family, family.keys.ofKey(scratch, from), family.keys.ofKey(scratch, before), limit).stream()
                    .map(value -> family.rows.read(new Input(value)))
                    .toList();
        }

        @Override
        public <R extends Record> List<R> all(Index<?, R> index, Object... prefix) {
            Key first = family(index).keys.ofPrefix(scratch, prefix);
            return values(family(index), first, first.pastPrefix(), Integer.MAX_VALUE).stream()
                    .map(primary -> requireNonNull(read(family(index.table()), primary)))
                    .toList();
        }

        @Override
        public <R extends Record> R last(Index<?, R> index, Object... prefix) {
            try (RocksIterator entries = db.newIterator(family(index).handle, reading)) {
                entries.seekForPrev(
                        bytes(family(index).keys.ofPrefix(scratch, prefix).pastPrefix()));
                return requireNonNull(read(family(index.table()), entries.value()));
            }
        }

        private List<byte[]> values(Family<?> family, Key from, Key before, int limit) {
            List<byte[]> values = new ArrayList<>();
            try (Slice end = new Slice(bytes(before));
                    ReadOptions bounded = new ReadOptions().setIterateUpperBound(end);
                    RocksIterator entries = db.newIterator(family.handle, bounded)) {
                for (entries.seek(bytes(from)); entries.isValid(); entries.next()) {
                    values.add(entries.value());
                    if (values.size() == limit) {
                        break;
                    }
                }
            }
            return values;
        }

        private <R extends Record> @Nullable R read(Family<R> family, byte[] key) {
            byte[] value = unchecked(() -> db.get(family.handle, reading, key));
            return value == null ? null : family.rows.read(new Input(value));
        }

        /** What needs validating was read for update. */
        private void put(Family<?> family, byte[] key, byte[] value) {
            unchecked(() -> {
                transaction.putUntracked(family.handle, key, value);
                return true;
            });
        }

        private byte[] bytes(Key key) {
            scratch.truncate(0);
            scratch.putRaw(key);
            return scratch.toArray();
        }
    }
}
