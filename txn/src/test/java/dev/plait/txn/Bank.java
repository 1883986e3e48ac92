package dev.plait.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Plait;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;

/** What the tests have in common: two tables, a store, and databases that are closed afterwards. */
abstract class Bank {
    record Account(long id, String email, String city, long balance) {}

    record Order(long customer, int number, String item) {}

    record OrderId(long customer, int number) {}

    static final Table<Long, Account> ACCOUNTS = Table.of("accounts", Account.class, Long.class, "id");
    static final Index<String, Account> BY_EMAIL = ACCOUNTS.uniqueIndex("by-email", String.class, "email");
    static final Index<String, Account> BY_CITY = ACCOUNTS.index("by-city", String.class, "city");
    static final Table<OrderId, Order> ORDERS = Table.of("orders", Order.class, OrderId.class);

    final Plait plait = Plait.connect("mem:");
    final ExecutorService threads = Executors.newCachedThreadPool();
    private final Deque<Database> opened = new ArrayDeque<>();

    @AfterEach
    void closeAll() {
        threads.shutdownNow();
        plait.close();
        opened.forEach(Database::close);
    }

    static Database.Builder bank(Plait client) {
        return Database.builder(client, "bank").declare(BY_EMAIL, BY_CITY, ORDERS);
    }

    Database keep(Database db) {
        opened.push(db);
        return db;
    }

    Database open() {
        return keep(bank(plait).open());
    }

    static Account account(long id, long balance) {
        return new Account(id, id + "@example.com", "city " + id % 3, balance);
    }

    static void put(Database db, long id, long balance) {
        db.transact(tx -> tx.put(ACCOUNTS, account(id, balance)));
    }

    static List<Account> accounts(Database db) {
        return db.snapshot(tx -> tx.scan(ACCOUNTS).toList());
    }

    /** Moves money, and now and then a whole account to a free id, so that keys come and go. */
    static void shuffle(Tx tx, int ids) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        Account from = tx.get(ACCOUNTS, random.nextLong(ids));
        long target = random.nextLong(ids);
        if (from != null && from.id() != target) {
            Account to = tx.get(ACCOUNTS, target);
            long amount = random.nextBoolean() ? from.balance() : from.balance() / 2;
            tx.put(ACCOUNTS, account(target, amount + (to == null ? 0 : to.balance())));
            if (amount == from.balance()) {
                tx.delete(ACCOUNTS, from.id());
            } else {
                tx.put(ACCOUNTS, account(from.id(), from.balance() - amount));
            }
        }
    }

    /** The sum of the balances, on which the table and both indexes must agree. */
    static long total(ReadTx tx) {
        List<Account> rows = tx.scan(ACCOUNTS).toList();
        assertThat(Set.copyOf(tx.scan(BY_EMAIL).toList())).isEqualTo(Set.copyOf(rows));
        assertThat(tx.scan(BY_CITY).toList()).hasSameSizeAs(rows);
        return rows.stream().mapToLong(Account::balance).sum();
    }

    /** Runs the work on another thread, to its end. */
    void elsewhere(Runnable work) {
        CompletableFuture.runAsync(work, threads).join();
    }

    static void eventually(BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime()).as("time left").isPositive();
            LockSupport.parkNanos(2_000_000);
        }
    }
}
