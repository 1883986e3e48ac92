package dev.plait.benchmarks.internal.tpcc;

import dev.plait.benchmarks.internal.tpcc.Request.Delivery;
import dev.plait.benchmarks.internal.tpcc.Request.Line;
import dev.plait.benchmarks.internal.tpcc.Request.OrderStatus;
import dev.plait.benchmarks.internal.tpcc.Request.Payment;
import dev.plait.benchmarks.internal.tpcc.Request.PlaceOrder;
import dev.plait.benchmarks.internal.tpcc.Request.StockLevel;
import dev.plait.benchmarks.internal.tpcc.Request.Who;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** Makes the requests of one warehouse in the standard mix, without keying or thinking time. */
final class Terminal {
    private final Scale scale;
    private final int w;
    private final Dice dice;
    private final LongSupplier clock;

    Terminal(Scale scale, int warehouse, long seed, LongSupplier clock) {
        this.scale = scale;
        this.w = warehouse;
        this.dice = new Dice(seed);
        this.clock = clock;
    }

    Request next() {
        int roll = dice.between(1, 100);
        int d = dice.between(1, Tables.DISTRICTS);
        if (roll <= 45) {
            return placeOrder(d);
        } else if (roll <= 88) {
            Who who = dice.percent(15) ? who(otherWarehouse(), dice.between(1, Tables.DISTRICTS)) : who(w, d);
            return new Payment(w, d, who, dice.between(100, 500_000), clock.getAsLong());
        } else if (roll <= 92) {
            return new OrderStatus(who(w, d));
        } else if (roll <= 96) {
            return new Delivery(w, dice.between(1, 10), clock.getAsLong());
        }
        // It stands for the ten terminals of its warehouse, each of which keeps to one district.
        return new StockLevel(w, d, dice.between(10, 20));
    }

    private PlaceOrder placeOrder(int d) {
        int count = dice.between(5, 15);
        boolean fails = dice.percent(1);
        List<Line> lines = new ArrayList<>(count);
        for (int n = 1; n <= count; n++) {
            int item = fails && n == count ? scale.items() + 1 : dice.skewed(8191, 7911, 1, scale.items());
            lines.add(new Line(item, dice.percent(1) ? otherWarehouse() : w, dice.between(1, 10)));
        }
        return new PlaceOrder(w, d, customer(), lines, clock.getAsLong());
    }

    private Who who(int warehouse, int district) {
        return dice.percent(60)
                ? new Who(warehouse, district, 0, Dice.lastName(dice.skewed(255, 223, 0, scale.lastNames() - 1)))
                : new Who(warehouse, district, customer(), null);
    }

    private int customer() {
        return dice.skewed(1023, 259, 1, scale.customers());
    }

    private int otherWarehouse() {
        return scale.warehouses() == 1 ? w : (w - 1 + dice.between(1, scale.warehouses() - 1)) % scale.warehouses() + 1;
    }
}
