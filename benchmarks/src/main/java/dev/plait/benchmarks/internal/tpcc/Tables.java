package dev.plait.benchmarks.internal.tpcc;

import dev.plait.txn.Index;
import dev.plait.txn.Table;
import java.util.List;

/**
 * The TPC-C schema. Money is in cents, rates in hundredths of a percent, and 0 stands for a missing carrier or date. The
 * long texts of stock and customers have tables of their own, in every system, so that an update does not rewrite them.
 */
final class Tables {
    static final int DISTRICTS = 10;

    record Warehouse(
            int w,
            String name,
            String street1,
            String street2,
            String city,
            String state,
            String zip,
            int tax,
            long ytd) {
        Warehouse paid(long amount) {
            return new Warehouse(w, name, street1, street2, city, state, zip, tax, ytd + amount);
        }
    }

    record District(
            int w,
            int d,
            String name,
            String street1,
            String street2,
            String city,
            String state,
            String zip,
            int tax,
            long ytd,
            int nextOrder) {
        District plus(long amount, int orders) {
            return new District(w, d, name, street1, street2, city, state, zip, tax, ytd + amount, nextOrder + orders);
        }
    }

    record Customer(
            int w,
            int d,
            int c,
            String firstName,
            String middleName,
            String lastName,
            String street1,
            String street2,
            String city,
            String state,
            String zip,
            String phone,
            long since,
            String credit,
            long creditLimit,
            int discount,
            long balance,
            long ytd,
            int payments,
            int deliveries) {
        Customer paid(long amount) {
            return with(balance - amount, ytd + amount, payments + 1, deliveries);
        }

        Customer charged(long amount) {
            return with(balance + amount, ytd, payments, deliveries + 1);
        }

        private Customer with(long newBalance, long newYtd, int newPayments, int newDeliveries) {
            return new Customer(
                    w,
                    d,
                    c,
                    firstName,
                    middleName,
                    lastName,
                    street1,
                    street2,
                    city,
                    state,
                    zip,
                    phone,
                    since,
                    credit,
                    creditLimit,
                    discount,
                    newBalance,
                    newYtd,
                    newPayments,
                    newDeliveries);
        }
    }

    record CustomerNotes(int w, int d, int c, String data) {}

    /** The specification gives it no key. The serial is the warehouse's total after this payment, which only grows. */
    record History(
            int w, long serial, int d, int customerW, int customerD, int c, long paidAt, long amount, String data) {}

    record NewOrder(int w, int d, int o) {}

    record Order(int w, int d, int o, int c, long enteredAt, int carrier, int lineCount, int allLocal) {}

    record OrderLine(
            int w, int d, int o, int n, int i, int supplyW, long deliveredAt, int quantity, long amount, String info) {
        OrderLine delivered(long now) {
            return new OrderLine(w, d, o, n, i, supplyW, now, quantity, amount, info);
        }
    }

    record Item(int i, int image, String name, long price, String data) {}

    record Stock(int w, int i, int quantity, int ytd, int orderCount, int remoteCount) {}

    record StockInfo(
            int w,
            int i,
            String data,
            String info1,
            String info2,
            String info3,
            String info4,
            String info5,
            String info6,
            String info7,
            String info8,
            String info9,
            String info10) {
        String info(int district) {
            return switch (district) {
                case 1 -> info1;
                case 2 -> info2;
                case 3 -> info3;
                case 4 -> info4;
                case 5 -> info5;
                case 6 -> info6;
                case 7 -> info7;
                case 8 -> info8;
                case 9 -> info9;
                default -> info10;
            };
        }
    }

    record DistrictId(int w, int d) {}

    record CustomerId(int w, int d, int c) {}

    record CustomerName(int w, int d, String lastName, String firstName) {}

    record HistoryId(int w, long serial) {}

    record OrderId(int w, int d, int o) {}

    record CustomerOrder(int w, int d, int c, int o) {}

    record LineId(int w, int d, int o, int n) {}

    record StockId(int w, int i) {}

    static final Table<Integer, Warehouse> WAREHOUSE = Table.of("warehouse", Warehouse.class, Integer.class, "w");
    static final Table<DistrictId, District> DISTRICT = Table.of("district", District.class, DistrictId.class);
    static final Table<CustomerId, Customer> CUSTOMER = Table.of("customer", Customer.class, CustomerId.class);
    static final Table<CustomerId, CustomerNotes> NOTES = Table.of("notes", CustomerNotes.class, CustomerId.class);
    static final Table<HistoryId, History> HISTORY = Table.of("history", History.class, HistoryId.class);
    static final Table<OrderId, NewOrder> NEW_ORDER = Table.of("new_order", NewOrder.class, OrderId.class);
    static final Table<OrderId, Order> ORDER = Table.of("orders", Order.class, OrderId.class);
    static final Table<LineId, OrderLine> LINE = Table.of("order_line", OrderLine.class, LineId.class);
    static final Table<Integer, Item> ITEM = Table.of("item", Item.class, Integer.class, "i");
    static final Table<StockId, Stock> STOCK = Table.of("stock", Stock.class, StockId.class);
    static final Table<StockId, StockInfo> STOCK_INFO = Table.of("stock_info", StockInfo.class, StockId.class);
    static final Index<CustomerName, Customer> BY_NAME = CUSTOMER.index("by_name", CustomerName.class);
    static final Index<CustomerOrder, Order> BY_CUSTOMER = ORDER.uniqueIndex("by_customer", CustomerOrder.class);

    static final List<Table<?, ?>> ALL =
            List.of(WAREHOUSE, DISTRICT, CUSTOMER, NOTES, HISTORY, NEW_ORDER, ORDER, LINE, ITEM, STOCK, STOCK_INFO);
    static final List<Index<?, ?>> INDEXES = List.of(BY_NAME, BY_CUSTOMER);

    private Tables() {}

    @SuppressWarnings("unchecked") // Each record is the row of one table.
    static Table<?, Record> of(Record row) {
        return (Table<?, Record>) ALL.stream()
                .filter(table -> table.rowType() == row.getClass())
                .findFirst()
                .orElseThrow();
    }
}
