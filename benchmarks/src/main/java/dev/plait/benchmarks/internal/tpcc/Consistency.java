package dev.plait.benchmarks.internal.tpcc;

import static dev.plait.benchmarks.internal.tpcc.Tables.CUSTOMER;
import static dev.plait.benchmarks.internal.tpcc.Tables.DISTRICT;
import static dev.plait.benchmarks.internal.tpcc.Tables.DISTRICTS;
import static dev.plait.benchmarks.internal.tpcc.Tables.HISTORY;
import static dev.plait.benchmarks.internal.tpcc.Tables.LINE;
import static dev.plait.benchmarks.internal.tpcc.Tables.NEW_ORDER;
import static dev.plait.benchmarks.internal.tpcc.Tables.ORDER;
import static dev.plait.benchmarks.internal.tpcc.Tables.WAREHOUSE;
import static java.util.Objects.requireNonNull;

import dev.plait.benchmarks.internal.tpcc.Tables.Customer;
import dev.plait.benchmarks.internal.tpcc.Tables.District;
import dev.plait.benchmarks.internal.tpcc.Tables.DistrictId;
import dev.plait.benchmarks.internal.tpcc.Tables.Order;
import dev.plait.benchmarks.internal.tpcc.Tables.OrderLine;
import dev.plait.benchmarks.internal.tpcc.Tables.Warehouse;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The twelve consistency conditions of clause 3.3.2, checked on whole tables. */
public final class Consistency {
    /** How many orders and payments each warehouse has gained since it was loaded, by its number. */
    public record Growth(long[] orders, long[] payments) {}

    /** The sums of one district. Its arrays are indexed by order or by customer. */
    private final class Sums {
        final District district;
        final int[] buyer;
        final int[] missingLines;
        final BitSet undelivered = new BitSet();
        final BitSet waiting = new BitSet();
        final long[] charged = new long[scale.customers() + 1];
        final long[] paid = new long[scale.customers() + 1];
        int orders;
        int deliveries;
        long payments;

        Sums(District district) {
            this.district = district;
            buyer = new int[district.nextOrder()];
            missingLines = new int[district.nextOrder()];
        }
    }

    private final Scale scale;
    private final Map<DistrictId, Sums> districts = new HashMap<>();
    private final Growth growth;

    private Consistency(Scale scale) {
        this.scale = scale;
        growth = new Growth(new long[scale.warehouses() + 1], new long[scale.warehouses() + 1]);
    }

    /** Throws at the first condition that does not hold. */
    public static Growth check(PlaitStore store, Scale scale) throws Exception {
        return checkAny(store, scale);
    }

    static Growth checkAny(Store store, Scale scale) throws Exception {
        return new Consistency(scale).read(store);
    }

    private Growth read(Store store) throws Exception {
        store.scan(DISTRICT, row -> districts.put(new DistrictId(row.w(), row.d()), new Sums(row)));
        require(districts.size() == scale.warehouses() * DISTRICTS, 1, districts.keySet());
        store.scan(ORDER, this::order);
        store.scan(NEW_ORDER, row -> of(row.w(), row.d()).waiting.set(row.o()));
        store.scan(LINE, this::line);
        store.scan(HISTORY, row -> {
            of(row.w(), row.d()).payments += row.amount();
            of(row.customerW(), row.customerD()).paid[row.c()] += row.amount();
            growth.payments[row.w()]++;
        });
        store.scan(CUSTOMER, this::customer);
        store.scan(WAREHOUSE, this::warehouse);
        districts.values().forEach(this::district);
        return growth;
    }

    private void order(Order row) {
        Sums sums = of(row.w(), row.d());
        require(row.o() < sums.buyer.length, 2, row);
        sums.orders++;
        sums.buyer[row.o()] = row.c();
        sums.missingLines[row.o()] = row.lineCount();
        sums.undelivered.set(row.o(), row.carrier() == 0);
    }

    private void line(OrderLine row) {
        Sums sums = of(row.w(), row.d());
        require(row.o() < sums.buyer.length, 4, row);
        require((row.deliveredAt() == 0) == sums.undelivered.get(row.o()), 7, row);
        sums.missingLines[row.o()]--;
        sums.charged[sums.buyer[row.o()]] += row.deliveredAt() == 0 ? 0 : row.amount();
    }

    private void customer(Customer row) {
        Sums sums = of(row.w(), row.d());
        require(row.balance() == sums.charged[row.c()] - sums.paid[row.c()], 10, row);
        require(row.balance() + row.ytd() == sums.charged[row.c()], 12, row);
        sums.deliveries += row.deliveries();
    }

    private void warehouse(Warehouse row) {
        List<Sums> own = IntStream.rangeClosed(1, DISTRICTS)
                .mapToObj(d -> of(row.w(), d))
                .toList();
        require(row.ytd() == own.stream().mapToLong(sums -> sums.district.ytd()).sum(), 1, row);
        require(row.ytd() == own.stream().mapToLong(sums -> sums.payments).sum(), 8, row);
    }

    private void district(Sums sums) {
        District row = sums.district;
        BitSet waiting = sums.waiting;
        require(
                sums.orders == row.nextOrder() - 1 && (waiting.isEmpty() || waiting.length() == row.nextOrder()),
                2,
                row);
        require(waiting.isEmpty() || waiting.cardinality() == waiting.length() - waiting.nextSetBit(0), 3, row);
        require(Arrays.stream(sums.missingLines).sum() == 0, 4, row);
        require(waiting.equals(sums.undelivered), 5, row);
        require(Arrays.stream(sums.missingLines).allMatch(missing -> missing == 0), 6, row);
        require(row.ytd() == sums.payments, 9, row);
        // As it is worded, this holds only until the first delivery.
        require(sums.orders - waiting.cardinality() == scale.delivered() + sums.deliveries, 11, row);
        growth.orders[row.w()] += sums.orders - scale.customers();
        growth.payments[row.w()] -= scale.customers();
    }

    private Sums of(int w, int d) {
        return requireNonNull(districts.get(new DistrictId(w, d)));
    }

    private static void require(boolean holds, int condition, Object where) {
        if (!holds) {
            throw new IllegalStateException("Consistency condition " + condition + " does not hold at " + where + ".");
        }
    }
}
