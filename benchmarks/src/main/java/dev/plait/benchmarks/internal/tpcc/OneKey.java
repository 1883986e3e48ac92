package dev.plait.benchmarks.internal.tpcc;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Plait;
import dev.plait.txn.Database;
import dev.plait.txn.Table;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Tree;
import dev.plait.txn.internal.tree.Witness;
import java.util.Arrays;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/**
 * The Silo paper's variant of YCSB: uniform keys, rows of 100 bytes, 80% reads and 20% read-modify-writes. It runs as
 * transactions in memory, and on the bare tree, where a read copies the bytes and a write overwrites them with no lock.
 */
final class OneKey implements AutoCloseable {
    record Row(long id, byte[] value) {}

    private static final Table<Long, Row> ROWS = Table.of("rows", Row.class, Long.class, "id");
    private static final int VALUE_BYTES = 100;
    private static final int BATCH = 1000;

    private static final class Entry extends Key {
        final byte[] value = new byte[VALUE_BYTES];

        Entry(Key key) {
            super(key);
        }
    }

    private final int keys;
    private final Plait plait = Plait.connect("mem:");
    private final Database db = Database.builder(plait, "ycsb").declare(ROWS).openInMemory();
    private final Tree<Entry> tree = new Tree<>();

    /** Keeps the JIT from dropping the copies that reads make. */
    @SuppressWarnings("UnusedVariable")
    private volatile Object[] lastRead = {};

    OneKey(int keys) {
        this.keys = keys;
        byte[] scratch = new byte[16];
        for (int first = 0; first < keys; first += BATCH) {
            long[] ids = LongStream.range(first, Math.min(keys, first + BATCH)).toArray();
            db.transact(tx -> {
                Arrays.stream(ids).forEach(id -> tx.insert(ROWS, new Row(id, new byte[VALUE_BYTES])));
            });
            Arrays.stream(ids).forEach(id -> tree.getOrAdd(key(id, scratch), Entry::new, Witness.NONE));
        }
    }

    /** Operations a second, over all workers. */
    double measure(boolean transactional, int workers, long nanos) throws Exception {
        long start = System.nanoTime();
        Callable<Long> worker = () -> {
            SplittableRandom random = new SplittableRandom();
            long operations = 0;
            for (; System.nanoTime() - start < nanos; operations += BATCH) {
                lastRead = transactional ? transactions(random) : bare(random);
            }
            return operations;
        };
        ExecutorService threads = Executors.newFixedThreadPool(workers);
        try {
            long operations = 0;
            for (Future<Long> done : threads.invokeAll(Collections.nCopies(workers, worker))) {
                operations += done.get();
            }
            return operations * 1e9 / (System.nanoTime() - start);
        } finally {
            threads.shutdown();
        }
    }

    @Override
    public void close() {
        db.close();
        plait.close();
    }

    private Object[] transactions(SplittableRandom random) {
        Object[] read = new Object[BATCH];
        for (int i = 0; i < BATCH; i++) {
            long id = random.nextInt(keys);
            boolean writes = random.nextInt(5) == 0;
            read[i] = db.transact(tx -> {
                Row row = requireNonNull(tx.get(ROWS, id));
                if (writes) {
                    row.value[0]++;
                    tx.put(ROWS, row);
                }
                return row.value;
            });
        }
        return read;
    }

    private Object[] bare(SplittableRandom random) {
        Object[] read = new Object[BATCH];
        byte[] scratch = new byte[16];
        for (int i = 0; i < BATCH; i++) {
            Entry entry = requireNonNull(tree.get(key(random.nextInt(keys), scratch), Witness.NONE));
            byte[] value = entry.value.clone();
            if (random.nextInt(5) == 0) {
                value[0]++;
                System.arraycopy(value, 0, entry.value, 0, VALUE_BYTES);
            }
            read[i] = value;
        }
        return read;
    }

    private static Key key(long id, byte[] scratch) {
        for (int i = 0; i < Integer.BYTES; i++) {
            scratch[i] = (byte) (id >> (24 - 8 * i));
        }
        return new Key(scratch, 0, Integer.BYTES);
    }
}
