package dev.plait.benchmarks.internal.tpcc;

import dev.plait.benchmarks.internal.tpcc.Request.Delivery;
import dev.plait.benchmarks.internal.tpcc.Request.Line;
import dev.plait.benchmarks.internal.tpcc.Request.OrderStatus;
import dev.plait.benchmarks.internal.tpcc.Request.Payment;
import dev.plait.benchmarks.internal.tpcc.Request.PlaceOrder;
import dev.plait.benchmarks.internal.tpcc.Request.Reply;
import dev.plait.benchmarks.internal.tpcc.Request.StockLevel;
import dev.plait.benchmarks.internal.tpcc.Request.UnknownItem;
import dev.plait.benchmarks.internal.tpcc.Request.Who;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The five transactions in SQL. Each updates a row before it reads it, which takes the row's lock, and fetches only the
 * columns that the specification names.
 */
final class SqlTransactions {
    private static final List<String> STOCK_INFO = IntStream.rangeClosed(1, Tables.DISTRICTS)
            .mapToObj(d -> "SELECT data, info" + d + " FROM stock_info WHERE w = ? AND i = ?")
            .toList();

    private final Sql sql;

    SqlTransactions(Sql sql) {
        this.sql = sql;
    }

    Reply run(Request request) throws SQLException {
        if (request instanceof PlaceOrder order) {
            return placeOrder(order);
        } else if (request instanceof Payment payment) {
            return pay(payment);
        } else if (request instanceof OrderStatus status) {
            return orderStatus(status.who());
        } else if (request instanceof Delivery delivery) {
            return deliver(delivery);
        }
        return stockLevel((StockLevel) request);
    }

    private Reply placeOrder(PlaceOrder in) throws SQLException {
        int w = in.w();
        int d = in.d();
        int tax = number(sql.row(1, "SELECT tax FROM warehouse WHERE w = ?", w)[0]);
        sql.update("UPDATE district SET nextOrder = nextOrder + 1 WHERE w = ? AND d = ?", w, d);
        Object[] district = sql.row(2, "SELECT tax, nextOrder FROM district WHERE w = ? AND d = ?", w, d);
        Object[] customer = sql.row(
                3, "SELECT discount, lastName, credit FROM customer WHERE w = ? AND d = ? AND c = ?", w, d, in.c());
        int o = number(district[1]) - 1;
        sql.update(
                "INSERT INTO orders VALUES (?, ?, ?, ?, ?, 0, ?, ?)",
                w,
                d,
                o,
                in.c(),
                in.now(),
                in.lines().size(),
                in.allLocal());
        sql.update("INSERT INTO new_order VALUES (?, ?, ?)", w, d, o);
        long sum = 0;
        int brands = 0;
        int n = 0;
        for (Line line : in.lines()) {
            Object[] item = sql.row(3, "SELECT price, data, name FROM item WHERE i = ?", line.item());
            if (item.length == 0) {
                throw new UnknownItem();
            }
            sql.update(
                    "UPDATE stock SET quantity = quantity - ?1 + CASE WHEN quantity - ?1 >= 10 THEN 0 ELSE 91 END,"
                            + " ytd = ytd + ?1, orderCount = orderCount + 1, remoteCount = remoteCount + ?2"
                            + " WHERE w = ?3 AND i = ?4",
                    line.quantity(),
                    line.supplyW() == w ? 0 : 1,
                    line.supplyW(),
                    line.item());
            Object[] info = sql.row(2, STOCK_INFO.get(d - 1), line.supplyW(), line.item());
            long amount = line.quantity() * money(item[0]);
            sql.update(
                    "INSERT INTO order_line VALUES (?, ?, ?, ?, ?, ?, 0, ?, ?, ?)",
                    w,
                    d,
                    o,
                    ++n,
                    line.item(),
                    line.supplyW(),
                    line.quantity(),
                    amount,
                    info[1]);
            sum += amount;
            brands += item[1].toString().contains("ORIGINAL")
                            && info[0].toString().contains("ORIGINAL")
                    ? 1
                    : 0;
        }
        return new Reply(o, Reply.total(sum, number(customer[0]), tax + number(district[0])), brands);
    }

    private Reply pay(Payment in) throws SQLException {
        sql.update("UPDATE warehouse SET ytd = ytd + ? WHERE w = ?", in.amount(), in.w());
        Object[] warehouse =
                sql.row(7, "SELECT name, ytd, street1, street2, city, state, zip FROM warehouse WHERE w = ?", in.w());
        sql.update("UPDATE district SET ytd = ytd + ? WHERE w = ? AND d = ?", in.amount(), in.w(), in.d());
        Object[] district = sql.row(
                6,
                "SELECT name, street1, street2, city, state, zip FROM district WHERE w = ? AND d = ?",
                in.w(),
                in.d());
        Who who = in.who();
        int c = find(who);
        sql.update(
                "UPDATE customer SET balance = balance - ?1, ytd = ytd + ?1, payments = payments + 1"
                        + " WHERE w = ?2 AND d = ?3 AND c = ?4",
                in.amount(),
                who.w(),
                who.d(),
                c);
        Object[] customer = sql.row(
                14,
                "SELECT balance, credit, firstName, middleName, lastName, street1, street2, city, state, zip, phone,"
                        + " since, creditLimit, discount FROM customer WHERE w = ? AND d = ? AND c = ?",
                who.w(),
                who.d(),
                c);
        if (customer[1].equals("BC")) {
            Object notes = sql.row(1, "SELECT data FROM notes WHERE w = ? AND d = ? AND c = ?", who.w(), who.d(), c)[0];
            sql.update(
                    "UPDATE notes SET data = ? WHERE w = ? AND d = ? AND c = ?",
                    in.notes(c, notes.toString()),
                    who.w(),
                    who.d(),
                    c);
        }
        sql.update(
                "INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                in.w(),
                warehouse[1],
                in.d(),
                who.w(),
                who.d(),
                c,
                in.now(),
                in.amount(),
                warehouse[0] + "    " + district[0]);
        return new Reply(c, money(customer[0]), 0);
    }

    private Reply orderStatus(Who who) throws SQLException {
        int c = find(who);
        Object[] customer = sql.row(
                4,
                "SELECT balance, firstName, middleName, lastName FROM customer WHERE w = ? AND d = ? AND c = ?",
                who.w(),
                who.d(),
                c);
        Object[] order = sql.row(
                3,
                "SELECT o, enteredAt, carrier FROM orders WHERE w = ?1 AND d = ?2"
                        + " AND o = (SELECT MAX(o) FROM orders WHERE w = ?1 AND d = ?2 AND c = ?3)",
                who.w(),
                who.d(),
                c);
        List<Object[]> lines = new ArrayList<>();
        try (ResultSet rows = sql.query(
                "SELECT i, supplyW, quantity, amount, deliveredAt FROM order_line WHERE w = ? AND d = ? AND o = ?",
                who.w(),
                who.d(),
                order[0])) {
            while (rows.next()) {
                lines.add(Sql.fetch(rows, 5));
            }
        }
        return new Reply(number(order[0]), money(customer[0]), lines.size());
    }

    private Reply deliver(Delivery in) throws SQLException {
        int w = in.w();
        long total = 0;
        int delivered = 0;
        for (int d = 1; d <= Tables.DISTRICTS; d++) {
            Object[] oldest =
                    sql.row(1, "SELECT o FROM new_order WHERE w = ? AND d = ? ORDER BY w, d, o LIMIT 1", w, d);
            if (oldest.length == 0) {
                continue;
            }
            Object o = oldest[0];
            sql.update("DELETE FROM new_order WHERE w = ? AND d = ? AND o = ?", w, d, o);
            sql.update("UPDATE orders SET carrier = ? WHERE w = ? AND d = ? AND o = ?", in.carrier(), w, d, o);
            Object c = sql.row(1, "SELECT c FROM orders WHERE w = ? AND d = ? AND o = ?", w, d, o)[0];
            sql.update("UPDATE order_line SET deliveredAt = ? WHERE w = ? AND d = ? AND o = ?", in.now(), w, d, o);
            long sum =
                    money(sql.row(1, "SELECT SUM(amount) FROM order_line WHERE w = ? AND d = ? AND o = ?", w, d, o)[0]);
            sql.update(
                    "UPDATE customer SET balance = balance + ?, deliveries = deliveries + 1 WHERE w = ? AND d = ? AND c = ?",
                    sum,
                    w,
                    d,
                    c);
            total += sum;
            delivered++;
        }
        return new Reply(0, total, delivered);
    }

    private Reply stockLevel(StockLevel in) throws SQLException {
        int next = number(sql.row(1, "SELECT nextOrder FROM district WHERE w = ? AND d = ?", in.w(), in.d())[0]);
        // The subquery fixes the order of the join, which a planner without statistics gets wrong.
        Object[] low = sql.row(
                1,
                "SELECT COUNT(DISTINCT l.i) FROM order_line l WHERE l.w = ?1 AND l.d = ?2 AND l.o >= ?3 AND l.o < ?4"
                        + " AND (SELECT quantity FROM stock s WHERE s.w = ?1 AND s.i = l.i) < ?5",
                in.w(),
                in.d(),
                next - 20,
                next,
                in.threshold());
        return new Reply(0, 0, number(low[0]));
    }

    private int find(Who who) throws SQLException {
        if (who.lastName() == null) {
            return who.c();
        }
        List<Integer> named = new ArrayList<>();
        try (ResultSet rows = sql.query(
                "SELECT c FROM customer WHERE w = ? AND d = ? AND lastName = ? ORDER BY firstName",
                who.w(),
                who.d(),
                who.lastName())) {
            while (rows.next()) {
                named.add(rows.getInt(1));
            }
        }
        return named.get((named.size() - 1) / 2);
    }

    private static int number(Object column) {
        return ((Number) column).intValue();
    }

    private static long money(Object column) {
        return ((Number) column).longValue();
    }
}
