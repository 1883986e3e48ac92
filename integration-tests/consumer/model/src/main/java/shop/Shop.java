package shop;

import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import dev.plait.txn.Database;
import dev.plait.txn.Table;
import java.math.BigInteger;

/** Makes one sale in the store at a URL, and prints what the store then holds. */
public final class Shop {
    /** Jackson's versions disagree about how a negative big number is written. */
    private static final BigInteger DEBT = new BigInteger("-100000000000000000000");

    record Sale(String item, BigInteger debt) {}

    record Visit(long number, String item) {}

    public static class Till {
        private long sales;

        @Accessor
        public long sales() {
            return sales;
        }

        @Mutator
        public void ring(Sale sale) {
            sales++;
        }
    }

    public static void main(String... args) {
        Table<Long, Visit> visits = Table.of("visits", Visit.class, Long.class, "number");
        try (Plait plait = Plait.connect(args[0]);
                Database db = Database.builder(plait, "shop").declare(visits).open()) {
            Till till = plait.open("till", Till.class);
            SharedSortedMap<Long, Sale> sales = SharedSortedMap.open(plait, "sales", Long.class, Sale.class);
            plait.transact(() -> {
                Sale sale = new Sale("tea", DEBT);
                till.ring(sale);
                sales.set(till.sales(), sale);
            });
            Visit visit = new Visit(till.sales(), "tea");
            db.transact(tx -> tx.insert(visits, visit));
            System.out.println(db.snapshot(tx -> tx.scan(visits).toList()).size() + " " + sales.get(1L));
        }
    }
}
