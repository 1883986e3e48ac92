package dev.plait.benchmarks.internal.tpcc;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The input of one of the five transactions. */
sealed interface Request {
    /** A customer, by last name if there is one and otherwise by number. */
    record Who(int w, int d, int c, @Nullable String lastName) {}

    record Line(int item, int supplyW, int quantity) {}

    record PlaceOrder(int w, int d, int c, List<Line> lines, long now) implements Request {
        int allLocal() {
            for (Line line : lines) {
                if (line.supplyW != w) {
                    return 0;
                }
            }
            return 1;
        }
    }

    record Payment(int w, int d, Who who, long amount, long now) implements Request {
        /** The notes of a customer with bad credit, after this payment. */
        String notes(int c, String before) {
            String all = c + " " + who.d + " " + who.w + " " + d + " " + w + " " + amount + " " + before;
            return all.substring(0, Math.min(500, all.length()));
        }
    }

    record OrderStatus(Who who) implements Request {}

    record Delivery(int w, int carrier, long now) implements Request {}

    record StockLevel(int w, int d, int threshold) implements Request {}

    /** What a terminal would show, in short: an order or customer, an amount, and a count. */
    record Reply(int id, long amount, int count) {
        static long total(long lineAmounts, int discount, int taxes) {
            return lineAmounts * (10_000 - discount) * (10_000 + taxes) / 100_000_000;
        }
    }

    /** Rolls back the one order in a hundred that has an unknown item. */
    final class UnknownItem extends RuntimeException {
        UnknownItem() {
            super("Item number is not valid", null, false, false);
        }
    }
}
