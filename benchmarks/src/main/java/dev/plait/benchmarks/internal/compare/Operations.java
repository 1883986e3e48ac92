package dev.plait.benchmarks.internal.compare;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.PlaitRows;
import dev.plait.benchmarks.internal.Rows;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import site.ycsb.Utils;
import site.ycsb.generator.AcknowledgedCounterGenerator;
import site.ycsb.generator.NumberGenerator;
import site.ycsb.generator.ScrambledZipfianGenerator;
import site.ycsb.generator.SkewedLatestGenerator;

/** The steps of each kind of {@link Work}, with YCSB's choice of keys. Thread-safe. */
public final class Operations {
    /** The keys of accounts begin so. They take part in nothing but transfers. */
    public static final String ACCOUNTS = "account";

    private static final int ROW_BYTES = 1024;
    private static final int ACCOUNT_BYTES = 100;
    private static final int MAX_SCAN = 100;
    private static final int LOADERS = 32;

    private final Rows store;
    private final int records;
    private final Map<Long, Row> rows = new ConcurrentHashMap<>();
    private final List<Row> accounts;
    private final AcknowledgedCounterGenerator inserts;
    private final NumberGenerator zipfian;
    private final NumberGenerator latest;

    private Operations(Rows store, int records) {
        this.store = store;
        this.records = records;
        this.accounts = IntStream.range(0, records)
                .mapToObj(id -> new Row(ACCOUNTS + Utils.hash(id), id, ACCOUNT_BYTES))
                .toList();
        this.inserts = new AcknowledgedCounterGenerator(records);
        this.zipfian = new ScrambledZipfianGenerator(records);
        this.latest = new SkewedLatestGenerator(inserts);
        LongStream.range(0, records).forEach(this::row);
    }

    private Row row(long id) {
        return rows.computeIfAbsent(id, same -> new Row("user" + Utils.hash(id), id, ROW_BYTES));
    }

    /** Loads a store that this JVM calls itself. */
    public static Operations loaded(Rows store, int records) {
        Operations operations = new Operations(store, records);
        operations.forEachRow(row -> row.write(store::insert));
        return operations;
    }

    /** Reads every row, and throws unless it holds what the acknowledged calls have made of it. */
    public void check() {
        forEachRow(row -> row.requireFinal(store.get(row.key)));
    }

    private void forEachRow(Consumer<Row> action) {
        List<Row> all = all();
        Load.inParallel(LOADERS, thread -> {
            for (int i = thread; i < all.size(); i += LOADERS) {
                action.accept(all.get(i));
            }
        });
    }

    private List<Row> all() {
        return Stream.concat(rows.values().stream(), accounts.stream()).toList();
    }

    /** Returns false if the store gave up on the call. */
    public boolean step(Work work) {
        boolean writes = ThreadLocalRandom.current().nextDouble() < work.writes;
        if (work == Work.TRANSFER || work == Work.TRANSFER_NAMED) {
            return transfer(work.isNamed());
        } else if (writes && (work == Work.D || work == Work.E)) {
            long id = inserts.nextValue();
            row(id).write(store::insert);
            inserts.acknowledge(id);
            return true;
        }
        Row row = row((work == Work.D ? latest : zipfian).nextValue().longValue());
        if (writes) {
            boolean adds = work == Work.F || work == Work.F_NAMED;
            return attempt(adds ? () -> increment(row, work.isNamed()) : () -> row.write(store::overwrite), row);
        }
        return attempt(() -> row.requireOwn(
                work == Work.E
                        ? store.scan(row.key, 1 + ThreadLocalRandom.current().nextInt(MAX_SCAN))
                                .get(0)
                        : store.get(row.key)));
    }

    private void increment(Row row, boolean named) {
        if (named) {
            row.requireOwn(((PlaitRows) store).addAndGet(row.key, Row.COUNT, 1));
        } else {
            store.modify(row.key, Row.adding(1));
        }
        row.onAdded(1);
    }

    private boolean transfer(boolean named) {
        int one = zipfian.nextValue().intValue();
        int other = zipfian.nextValue().intValue();
        Row from = accounts.get(one);
        Row to = accounts.get(other != one ? other : (one + 1) % records);
        Row first = from.key.compareTo(to.key) < 0 ? from : to;
        Row second = first.equals(from) ? to : from;
        long amount = first.equals(from) ? -1 : 1;
        return attempt(
                () -> {
                    if (named) {
                        ((PlaitRows) store).move(from.key, to.key, Row.COUNT, 1);
                    } else {
                        store.modify(first.key, Row.adding(amount), second.key, Row.adding(-amount));
                    }
                    from.onAdded(-1);
                    to.onAdded(1);
                },
                from,
                to);
    }

    private static boolean attempt(Runnable call, Row... written) {
        try {
            call.run();
            return true;
        } catch (Exception e) {
            System.err.println("A call failed: " + e);
            Arrays.stream(written).forEach(Row::onFailed);
            return false;
        }
    }
}
