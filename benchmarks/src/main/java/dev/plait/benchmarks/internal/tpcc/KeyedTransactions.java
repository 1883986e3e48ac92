package dev.plait.benchmarks.internal.tpcc;

import static dev.plait.benchmarks.internal.tpcc.Tables.BY_CUSTOMER;
import static dev.plait.benchmarks.internal.tpcc.Tables.BY_NAME;
import static dev.plait.benchmarks.internal.tpcc.Tables.CUSTOMER;
import static dev.plait.benchmarks.internal.tpcc.Tables.DISTRICT;
import static dev.plait.benchmarks.internal.tpcc.Tables.DISTRICTS;
import static dev.plait.benchmarks.internal.tpcc.Tables.HISTORY;
import static dev.plait.benchmarks.internal.tpcc.Tables.ITEM;
import static dev.plait.benchmarks.internal.tpcc.Tables.LINE;
import static dev.plait.benchmarks.internal.tpcc.Tables.NEW_ORDER;
import static dev.plait.benchmarks.internal.tpcc.Tables.NOTES;
import static dev.plait.benchmarks.internal.tpcc.Tables.ORDER;
import static dev.plait.benchmarks.internal.tpcc.Tables.STOCK;
import static dev.plait.benchmarks.internal.tpcc.Tables.STOCK_INFO;
import static dev.plait.benchmarks.internal.tpcc.Tables.WAREHOUSE;
import static java.util.Objects.requireNonNull;

import dev.plait.benchmarks.internal.tpcc.Request.Delivery;
import dev.plait.benchmarks.internal.tpcc.Request.Line;
import dev.plait.benchmarks.internal.tpcc.Request.OrderStatus;
import dev.plait.benchmarks.internal.tpcc.Request.Payment;
import dev.plait.benchmarks.internal.tpcc.Request.PlaceOrder;
import dev.plait.benchmarks.internal.tpcc.Request.Reply;
import dev.plait.benchmarks.internal.tpcc.Request.StockLevel;
import dev.plait.benchmarks.internal.tpcc.Request.UnknownItem;
import dev.plait.benchmarks.internal.tpcc.Request.Who;
import dev.plait.benchmarks.internal.tpcc.Tables.Customer;
import dev.plait.benchmarks.internal.tpcc.Tables.CustomerId;
import dev.plait.benchmarks.internal.tpcc.Tables.CustomerNotes;
import dev.plait.benchmarks.internal.tpcc.Tables.District;
import dev.plait.benchmarks.internal.tpcc.Tables.DistrictId;
import dev.plait.benchmarks.internal.tpcc.Tables.History;
import dev.plait.benchmarks.internal.tpcc.Tables.Item;
import dev.plait.benchmarks.internal.tpcc.Tables.LineId;
import dev.plait.benchmarks.internal.tpcc.Tables.NewOrder;
import dev.plait.benchmarks.internal.tpcc.Tables.Order;
import dev.plait.benchmarks.internal.tpcc.Tables.OrderId;
import dev.plait.benchmarks.internal.tpcc.Tables.OrderLine;
import dev.plait.benchmarks.internal.tpcc.Tables.Stock;
import dev.plait.benchmarks.internal.tpcc.Tables.StockId;
import dev.plait.benchmarks.internal.tpcc.Tables.StockInfo;
import dev.plait.benchmarks.internal.tpcc.Tables.Warehouse;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The five transactions as one worker runs them on Plait and on RocksDB. */
final class KeyedTransactions {
    private static final int ALL_ROWS = Integer.MAX_VALUE;

    /** By district, an order below which all are delivered. It spares the search for the oldest a trail of tombstones. */
    private final int[] undelivered = new int[DISTRICTS + 1];

    private final int[] undeliveredIfCommitted = new int[DISTRICTS + 1];

    Reply run(Request request, Rows rows) {
        if (request instanceof PlaceOrder order) {
            return placeOrder(order, rows);
        } else if (request instanceof Payment payment) {
            return pay(payment, rows);
        } else if (request instanceof OrderStatus status) {
            return orderStatus(status.who(), rows);
        } else if (request instanceof Delivery delivery) {
            return deliver(delivery, rows);
        }
        return stockLevel((StockLevel) request, rows);
    }

    /** The last run has committed. */
    void committed(Request request) {
        if (request instanceof Delivery) {
            System.arraycopy(undeliveredIfCommitted, 0, undelivered, 0, undelivered.length);
        }
    }

    private static Reply placeOrder(PlaceOrder in, Rows rows) {
        int w = in.w();
        int d = in.d();
        Warehouse warehouse = requireNonNull(rows.get(WAREHOUSE, w));
        District district = rows.getForUpdate(DISTRICT, new DistrictId(w, d));
        rows.update(DISTRICT, district.plus(0, 1));
        Customer customer = requireNonNull(rows.get(CUSTOMER, new CustomerId(w, d, in.c())));
        int o = district.nextOrder();
        rows.insert(ORDER, new Order(w, d, o, in.c(), in.now(), 0, in.lines().size(), in.allLocal()));
        rows.insert(NEW_ORDER, new NewOrder(w, d, o));
        List<Integer> itemIds = new ArrayList<>(in.lines().size());
        List<StockId> stockIds = new ArrayList<>(in.lines().size());
        for (Line line : in.lines()) {
            itemIds.add(line.item());
            stockIds.add(new StockId(line.supplyW(), line.item()));
        }
        List<@Nullable Item> items = rows.getAll(ITEM, itemIds, false);
        List<@Nullable Stock> stocks = rows.getAll(STOCK, stockIds, true);
        List<@Nullable StockInfo> infos = rows.getAll(STOCK_INFO, stockIds, false);
        long sum = 0;
        int brands = 0;
        for (int n = 0; n < items.size(); n++) {
            Line line = in.lines().get(n);
            Item item = items.get(n);
            if (item == null) {
                throw new UnknownItem();
            }
            StockId id = stockIds.get(n);
            // An item that is ordered twice must see its own update.
            Stock stock =
                    itemIds.indexOf(itemIds.get(n)) < n ? rows.getForUpdate(STOCK, id) : requireNonNull(stocks.get(n));
            int left = stock.quantity() - line.quantity();
            rows.update(
                    STOCK,
                    new Stock(
                            id.w(),
                            id.i(),
                            left >= 10 ? left : left + 91,
                            stock.ytd() + line.quantity(),
                            stock.orderCount() + 1,
                            stock.remoteCount() + (id.w() == w ? 0 : 1)));
            StockInfo info = requireNonNull(infos.get(n));
            long amount = line.quantity() * item.price();
            rows.insert(LINE, new OrderLine(w, d, o, n + 1, id.i(), id.w(), 0, line.quantity(), amount, info.info(d)));
            sum += amount;
            brands += item.data().contains("ORIGINAL") && info.data().contains("ORIGINAL") ? 1 : 0;
        }
        return new Reply(o, Reply.total(sum, customer.discount(), warehouse.tax() + district.tax()), brands);
    }

    private static Reply pay(Payment in, Rows rows) {
        Warehouse warehouse = rows.getForUpdate(WAREHOUSE, in.w()).paid(in.amount());
        rows.update(WAREHOUSE, warehouse);
        District district = rows.getForUpdate(DISTRICT, new DistrictId(in.w(), in.d()));
        rows.update(DISTRICT, district.plus(in.amount(), 0));
        Who who = in.who();
        CustomerId id = new CustomerId(
                who.w(),
                who.d(),
                who.lastName() == null ? who.c() : byName(who, rows).c());
        Customer customer = rows.getForUpdate(CUSTOMER, id).paid(in.amount());
        rows.update(CUSTOMER, customer);
        if (customer.credit().equals("BC")) {
            String notes = in.notes(id.c(), rows.getForUpdate(NOTES, id).data());
            rows.update(NOTES, new CustomerNotes(id.w(), id.d(), id.c(), notes));
        }
        String names = warehouse.name() + "    " + district.name();
        rows.insert(
                HISTORY,
                new History(in.w(), warehouse.ytd(), in.d(), id.w(), id.d(), id.c(), in.now(), in.amount(), names));
        return new Reply(id.c(), customer.balance(), 0);
    }

    private static Reply orderStatus(Who who, Rows rows) {
        Customer customer = who.lastName() == null
                ? requireNonNull(rows.get(CUSTOMER, new CustomerId(who.w(), who.d(), who.c())))
                : byName(who, rows);
        int o = rows.last(BY_CUSTOMER, who.w(), who.d(), customer.c()).o();
        return new Reply(
                o, customer.balance(), lines(rows, who.w(), who.d(), o, o + 1).size());
    }

    private Reply deliver(Delivery in, Rows rows) {
        int w = in.w();
        long total = 0;
        int delivered = 0;
        for (int d = 1; d <= DISTRICTS; d++) {
            List<NewOrder> oldest =
                    rows.range(NEW_ORDER, new OrderId(w, d, undelivered[d]), new OrderId(w, d + 1, 0), 1);
            undeliveredIfCommitted[d] =
                    oldest.isEmpty() ? undelivered[d] : oldest.get(0).o() + 1;
            if (oldest.isEmpty()) {
                continue;
            }
            OrderId id = new OrderId(w, d, oldest.get(0).o());
            rows.delete(NEW_ORDER, id);
            Order order = rows.getForUpdate(ORDER, id);
            rows.update(
                    ORDER,
                    new Order(
                            w,
                            d,
                            id.o(),
                            order.c(),
                            order.enteredAt(),
                            in.carrier(),
                            order.lineCount(),
                            order.allLocal()));
            long sum = 0;
            for (OrderLine line : lines(rows, w, d, id.o(), id.o() + 1)) {
                rows.update(LINE, line.delivered(in.now()));
                sum += line.amount();
            }
            rows.update(
                    CUSTOMER,
                    rows.getForUpdate(CUSTOMER, new CustomerId(w, d, order.c())).charged(sum));
            total += sum;
            delivered++;
        }
        return new Reply(0, total, delivered);
    }

    private static Reply stockLevel(StockLevel in, Rows rows) {
        int next = requireNonNull(rows.get(DISTRICT, new DistrictId(in.w(), in.d())))
                .nextOrder();
        List<StockId> ids = new ArrayList<>();
        lines(rows, in.w(), in.d(), next - 20, next).forEach(line -> ids.add(new StockId(in.w(), line.i())));
        Set<Integer> low = new HashSet<>();
        for (Stock stock : rows.getAll(STOCK, ids, false)) {
            if (requireNonNull(stock).quantity() < in.threshold()) {
                low.add(stock.i());
            }
        }
        return new Reply(0, 0, low.size());
    }

    /** The middle one, by first name, of those with the last name. */
    private static Customer byName(Who who, Rows rows) {
        List<Customer> named = rows.all(BY_NAME, who.w(), who.d(), requireNonNull(who.lastName()));
        return named.get((named.size() - 1) / 2);
    }

    private static List<OrderLine> lines(Rows rows, int w, int d, int fromOrder, int beforeOrder) {
        return rows.range(LINE, new LineId(w, d, fromOrder, 0), new LineId(w, d, beforeOrder, 0), ALL_ROWS);
    }
}
