package dev.plait.benchmarks.internal.tpcc;

import dev.plait.benchmarks.internal.tpcc.Tables.Customer;
import dev.plait.benchmarks.internal.tpcc.Tables.CustomerNotes;
import dev.plait.benchmarks.internal.tpcc.Tables.District;
import dev.plait.benchmarks.internal.tpcc.Tables.History;
import dev.plait.benchmarks.internal.tpcc.Tables.Item;
import dev.plait.benchmarks.internal.tpcc.Tables.NewOrder;
import dev.plait.benchmarks.internal.tpcc.Tables.Order;
import dev.plait.benchmarks.internal.tpcc.Tables.OrderLine;
import dev.plait.benchmarks.internal.tpcc.Tables.Stock;
import dev.plait.benchmarks.internal.tpcc.Tables.StockInfo;
import dev.plait.benchmarks.internal.tpcc.Tables.Warehouse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The rows that a database starts with. They are the same each time. */
final class Population {
    private static final long START_MILLIS = 1_700_000_000_000L;
    private static final long FIRST_PAYMENT = 1000;
    private static final int BATCH_ROWS = 1000;

    private final Store store;
    private final Scale scale;
    private final Dice dice = new Dice(1);
    private final List<Record> batch = new ArrayList<>();

    private Population(Store store, Scale scale) {
        this.store = store;
        this.scale = scale;
    }

    static void load(Store store, Scale scale) throws Exception {
        Population population = new Population(store, scale);
        population.items();
        for (int w = 1; w <= scale.warehouses(); w++) {
            population.warehouse(w);
        }
        store.load(population.batch);
        store.loaded();
    }

    private void items() throws Exception {
        for (int i = 1; i <= scale.items(); i++) {
            add(new Item(i, dice.between(1, 10_000), dice.text(14, 24), dice.between(100, 10_000), dice.description()));
        }
    }

    private void warehouse(int w) throws Exception {
        long districtYtd = FIRST_PAYMENT * scale.customers();
        add(new Warehouse(
                w,
                dice.text(6, 10),
                place(),
                place(),
                place(),
                dice.text(2, 2),
                zip(),
                dice.between(0, 2000),
                districtYtd * Tables.DISTRICTS));
        for (int i = 1; i <= scale.items(); i++) {
            add(new Stock(w, i, dice.between(10, 100), 0, 0, 0));
            add(new StockInfo(
                    w,
                    i,
                    dice.description(),
                    info(),
                    info(),
                    info(),
                    info(),
                    info(),
                    info(),
                    info(),
                    info(),
                    info(),
                    info()));
        }
        for (int d = 1; d <= Tables.DISTRICTS; d++) {
            add(new District(
                    w,
                    d,
                    dice.text(6, 10),
                    place(),
                    place(),
                    place(),
                    dice.text(2, 2),
                    zip(),
                    dice.between(0, 2000),
                    districtYtd,
                    scale.customers() + 1));
            customers(w, d);
            orders(w, d);
        }
    }

    private void customers(int w, int d) throws Exception {
        for (int c = 1; c <= scale.customers(); c++) {
            // The constant differs from the terminals' by 66, within the range that the specification asks for.
            String last = Dice.lastName(c <= 1000 ? c - 1 : dice.skewed(255, 157, 0, 999));
            add(new Customer(
                    w,
                    d,
                    c,
                    dice.text(8, 16),
                    "OE",
                    last,
                    place(),
                    place(),
                    place(),
                    dice.text(2, 2),
                    zip(),
                    dice.digits(16),
                    START_MILLIS,
                    dice.percent(10) ? "BC" : "GC",
                    5_000_000,
                    dice.between(0, 5000),
                    -FIRST_PAYMENT,
                    FIRST_PAYMENT,
                    1,
                    0));
            add(new CustomerNotes(w, d, c, dice.text(300, 500)));
            long serial = FIRST_PAYMENT * ((d - 1L) * scale.customers() + c);
            add(new History(w, serial, d, w, d, c, START_MILLIS, FIRST_PAYMENT, dice.text(12, 24)));
        }
    }

    private void orders(int w, int d) throws Exception {
        List<Integer> buyers = new ArrayList<>(
                IntStream.rangeClosed(1, scale.customers()).boxed().toList());
        Collections.shuffle(buyers, new Random(dice.between(0, 1 << 30)));
        for (int o = 1; o <= scale.customers(); o++) {
            boolean delivered = o <= scale.delivered();
            int lines = dice.between(5, 15);
            add(new Order(w, d, o, buyers.get(o - 1), START_MILLIS, delivered ? dice.between(1, 10) : 0, lines, 1));
            for (int n = 1; n <= lines; n++) {
                add(new OrderLine(
                        w,
                        d,
                        o,
                        n,
                        dice.between(1, scale.items()),
                        w,
                        delivered ? START_MILLIS : 0,
                        5,
                        delivered ? 0 : dice.between(1, 999_999),
                        info()));
            }
            if (!delivered) {
                add(new NewOrder(w, d, o));
            }
        }
    }

    private String place() {
        return dice.text(10, 20);
    }

    private String zip() {
        return dice.digits(4) + "11111";
    }

    private String info() {
        return dice.text(24, 24);
    }

    private void add(Record row) throws Exception {
        batch.add(row);
        if (batch.size() == BATCH_ROWS) {
            store.load(batch);
            batch.clear();
        }
    }
}
