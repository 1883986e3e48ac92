package dev.plait.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Plait;
import dev.plait.txn.History.Committed;
import dev.plait.txn.History.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs random transactions and snapshots on a few threads, and checks each round's history. Of every four keys one
 * stays, one is deleted for good, and two are inserted, so a missing row always stands for one known version.
 */
public final class RandomHistories implements Callable<String> {
    record Row(int round, int key, int mirror, int writer) {}

    record Id(int round, int key) {}

    record Mirror(int round, int mirror) {}

    private static final Table<Id, Row> ROWS = Table.of("rows", Row.class, Id.class);
    private static final Index<Mirror, Row> MIRRORED = ROWS.index("mirrored", Mirror.class);
    private static final int THREADS = 4;

    private final int rounds;
    private final boolean durable;
    private final AtomicInteger clock = new AtomicInteger();
    private int round;
    private int keys;

    public RandomHistories(int rounds, boolean durable) {
        this.rounds = rounds;
        this.durable = durable;
    }

    /** The first anomaly, or null. */
    @Override
    public String call() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try (Plait plait = Plait.connect("mem:");
                Database db = open(Database.builder(plait, "histories").declare(MIRRORED))) {
            for (round = 0; round < rounds; round++) {
                keys = 8 << (round % 5);
                clock.set(0);
                db.transact(tx -> {
                    IntStream.range(0, keys)
                            .filter(key -> key % 4 < 2)
                            .forEach(key -> tx.insert(ROWS, row(key, History.INITIAL)));
                });
                List<Callable<List<Committed>>> clients = IntStream.range(0, THREADS)
                        .mapToObj(i -> new Random(round * THREADS + i))
                        .<Callable<List<Committed>>>map(random ->
                                () -> Stream.generate(() -> run(db, random.nextLong()))
                                        .limit(30)
                                        .toList())
                        .toList();
                List<Committed> history = new ArrayList<>();
                for (Future<List<Committed>> client : threads.invokeAll(clients)) {
                    history.addAll(client.get());
                }
                String anomaly = History.anomaly(history);
                if (anomaly != null) {
                    return anomaly + " in round " + round;
                }
            }
            return null;
        } finally {
            threads.shutdown();
        }
    }

    private Database open(Database.Builder builder) {
        return durable ? builder.open() : builder.openInMemory();
    }

    private Committed run(Database db, long seed) {
        int id = clock.getAndIncrement();
        Run run = seed % 8 == 0
                ? db.snapshot(tx -> new Run(id, tx, seed).steps())
                : db.transact(tx -> new Run(id, tx, seed).steps());
        return new Committed(id, id, clock.getAndIncrement(), run.reads, run.replaced, run.deleted);
    }

    private Row row(int key, int writer) {
        return new Row(round, key, -key, writer);
    }

    private final class Run {
        final Set<Version> reads = new HashSet<>();
        final Set<Version> replaced = new HashSet<>();
        final Set<Integer> deleted = new HashSet<>();
        private final Set<Integer> own = new HashSet<>();
        private final int id;
        private final ReadTx tx;
        private final Random random;

        Run(int id, ReadTx tx, long seed) {
            this.id = id;
            this.tx = tx;
            this.random = new Random(seed);
        }

        @SuppressWarnings("ThreadPriorityCheck") // It interleaves the bodies, however few cores there are.
        Run steps() {
            for (int left = 2 + random.nextInt(3); left > 0; left--) {
                int key = random.nextInt(keys);
                switch (random.nextInt(4)) {
                    case 0 -> read(List.of(key, random.nextInt(keys)));
                    case 1 -> scan(key, Math.min(keys - 1, key + random.nextInt(keys / 2)));
                    default -> write(key);
                }
                Thread.yield();
            }
            return this;
        }

        private void read(List<Integer> some) {
            Iterator<Row> rows = tx.getAll(
                            ROWS, some.stream().map(key -> new Id(round, key)).toList())
                    .iterator();
            some.forEach(key -> saw(key, rows.next()));
        }

        private void scan(int low, int high) {
            boolean mirrored = random.nextBoolean();
            boolean reverse = random.nextBoolean();
            int limit = 1 + random.nextInt(keys / 2);
            Scan<?, Row> scan = mirrored
                    ? tx.scan(MIRRORED).from(new Mirror(round, -high)).through(new Mirror(round, -low))
                    : tx.scan(ROWS).from(new Id(round, low)).through(new Id(round, high));
            List<Row> rows = (reverse ? scan.reverse() : scan).limit(limit).toList();
            int step = mirrored == reverse ? 1 : -1;
            int found = 0;
            for (int key = step > 0 ? low : high; key >= low && key <= high && found < limit; key += step) {
                saw(key, found < rows.size() && rows.get(found).key == key ? rows.get(found++) : null);
            }
            assertThat(rows).as("in order and in range").hasSize(found);
        }

        private void write(int key) {
            Row old = tx.get(ROWS, new Id(round, key));
            Version version = saw(key, old);
            if (tx instanceof Tx writer && (old != null || key % 4 != 1) && own.add(key)) {
                replaced.add(version);
                if (key % 4 == 1 && random.nextBoolean()) {
                    writer.delete(ROWS, new Id(round, key));
                    deleted.add(key);
                } else {
                    writer.put(ROWS, row(key, id));
                }
            }
        }

        private Version saw(int key, Row row) {
            Version version =
                    new Version(key, row != null ? row.writer : key % 4 < 2 ? History.DELETED : History.INITIAL);
            if (!own.contains(key)) {
                reads.add(version);
            }
            return version;
        }
    }
}
