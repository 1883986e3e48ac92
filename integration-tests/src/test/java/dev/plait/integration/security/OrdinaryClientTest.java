package dev.plait.integration.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.blob.BlobStore;
import dev.plait.objects.SharedLock;
import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Append;
import dev.plait.runtime.Change;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.LogEntry;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.ObjectInfo;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import dev.plait.runtime.Watch;
import dev.plait.server.PlaitServer;
import dev.plait.txn.Database;
import dev.plait.txn.Table;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an application does works with rights on its own prefix, and stops at the edge of it. */
class OrdinaryClientTest {
    @TempDir
    static Path directory;

    private static Pki pki;
    private static PlaitServer server;
    private static Plait admin;
    private static Plait shop;
    private static Plait reader;

    public static class Tally {
        private long count;

        @Mutator
        public void add(long amount) {
            count += amount;
        }

        @Accessor
        public long count() {
            return count;
        }
    }

    record Order(long id, String item) {}

    record OrderId(long id) {}

    @BeforeAll
    static void start() {
        pki = new Pki(directory);
        server = pki.server().start();
        admin = connect("admin", "--admin *");
        shop = connect("shop", "--write shop/ --read prices/");
        reader = connect("reader", "--read shop/ --read plait.blobs --token");
    }

    private static Plait connect(String name, String rights) {
        return Pki.connect(server.url(), pki.issue(name, rights));
    }

    @AfterAll
    static void stop() {
        List.of(reader, shop, admin).forEach(Plait::close);
        server.close();
    }

    private static void assertDenied(ThrowingCallable call, String why) {
        assertThatThrownBy(call).isInstanceOf(DeniedException.class).hasMessageContaining(why);
    }

    @Test
    void objectsTransactionsAndHistory() {
        admin.open("prices/tea", Tally.class).add(3);
        admin.open("secret", Tally.class);
        Tally price = shop.open("prices/tea", Tally.class);
        Tally till = shop.open("shop/till", Tally.class);
        Tally spare = shop.open("shop/spare", Tally.class);
        shop.transact(() -> till.add(price.count()));
        long before = admin.snapshots().create("before").address();
        shop.transact(() -> {
            till.add(1);
            // The write is taken back, and its guard stays.
            assertThatThrownBy(() -> shop.transact(() -> {
                        spare.add(1);
                        throw new IllegalStateException();
                    }))
                    .isInstanceOf(IllegalStateException.class);
        });

        assertDenied(
                () -> shop.transact(() -> List.of(till, price).forEach(one -> one.add(1))),
                "'shop' has no write right on 'prices/tea'");
        assertDenied(() -> shop.open("secret", Tally.class), "no read right on 'secret'");
        assertDenied(() -> reader.open("shop/till", Tally.class).add(1), "no write right");
        assertDenied(() -> reader.delete("shop/till"), "no write right");
        assertDenied(() -> shop.snapshots().create("mine"), "Only an administrator");
        assertThat(reader.open("shop/till", Tally.class).count()).isEqualTo(4);
        assertThat(reader.open("shop/till", Tally.class, View.at(before)).count())
                .isEqualTo(3);
        assertThat(shop.list(""))
                .extracting(ObjectInfo::name)
                .contains("prices/tea", "shop/till")
                .doesNotContain("secret");

        shop.snapshots().rollBack("before", List.of("shop/till"));
        assertThat(till.count()).isEqualTo(3);
        assertThat(shop.delete("shop/till")).isTrue();
    }

    @Test
    void collectionsThatSplitAndContend() {
        SharedSortedMap<Integer, String> map = SharedSortedMap.open(shop, "shop/map", Integer.class, String.class);
        for (int batch = 0; batch < 10; batch++) {
            int first = batch * 100;
            shop.transact(() -> IntStream.range(first, first + 100).forEach(key -> map.set(key, "x".repeat(4000))));
        }
        Tally hot = shop.open("shop/hot", Tally.class);
        IntStream.range(0, 4)
                .mapToObj(thread -> CompletableFuture.runAsync(
                        () -> IntStream.range(0, 25)
                                .forEach(i -> shop.transact(() -> hot.add(Math.min(1, hot.count() + 1)))),
                        work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(hot.count()).isEqualTo(100);
        for (View view : List.of(View.remote(), View.local())) {
            assertThat(SharedSortedMap.open(reader, "shop/map", Integer.class, String.class, view)
                            .size())
                    .isEqualTo(1000);
        }
    }

    @Test
    void locksAndEntriesThatExpire() throws Throwable {
        SharedLock lock = SharedLock.open(shop, "shop/lock");
        lock.lock();
        assertThat(SharedLock.open(reader, "shop/lock").isLocked()).isTrue();
        try (Plait other = connect("other", "--write shop/ --write plait.expiries");
                Plait confined = connect("confined", "--write shop/ --no-leases")) {
            CompletableFuture<Void> waiter = CompletableFuture.runAsync(
                    SharedLock.open(other, "shop/lock")::lock, work -> new Thread(work).start());
            assertDenied(() -> SharedLock.open(confined, "shop/lock").lock(), "'plait.leases'");
            lock.unlock();
            waiter.get(30, TimeUnit.SECONDS);

            assertDenied(
                    () -> SharedMap.open(shop, "shop/cache", String.class, String.class)
                            .set("a", "b", Duration.ofMillis(1)),
                    "'plait.expiries'");
            SharedMap<String, String> cache = SharedMap.open(other, "shop/cache", String.class, String.class);
            cache.set("a", "b", Duration.ofMillis(1));
            Pki.eventually(() -> assertThat(cache.get("a")).isNull());
        }
    }

    @Test
    void watchesSeeTheirOwnPrefix() throws Exception {
        Tally watched = shop.open("shop/watched", Tally.class);
        BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
        BlockingQueue<LogEntry> entries = new LinkedBlockingQueue<>();
        try (Watch object =
                        reader.watches().object(reader.open("shop/watched", Tally.class), reader.address(), seen::add);
                Watch log = reader.watches().log(reader.address(), entries::add)) {
            admin.log().append("hidden", new byte[1]);
            admin.log().append(Append.to("hidden", new byte[1]).and("shop/events", new byte[1]));
            watched.add(1);

            assertThat(seen.poll(30, TimeUnit.SECONDS)).isInstanceOf(Change.class);
            Set<String> streams = new HashSet<>();
            while (!streams.contains("object:shop/watched")) {
                streams.addAll(entries.poll(30, TimeUnit.SECONDS).parts().keySet());
            }
            assertThat(streams).contains("shop/events").doesNotContain("hidden");
        }
    }

    @Test
    void blobsTakeAGrantOfTheirOwn() throws Exception {
        assertDenied(() -> BlobStore.open(shop), "'plait.blobs'");
        try (Plait uploader = connect("uploader", "--write plait.blobs")) {
            BlobStore blobs = BlobStore.open(uploader);
            blobs.put("a", new ByteArrayInputStream(new byte[] {7}));
            try (InputStream in = BlobStore.open(reader).get("a")) {
                assertThat(in.readAllBytes()).containsExactly(7);
            }
            assertDenied(() -> BlobStore.open(reader).delete("a"), "no write right");
            blobs.setRetention(Duration.ZERO);
            blobs.delete("a");
            admin.snapshots().delete("before");
            assertThat(blobs.collect()).isEqualTo(1);
        }
    }

    @Test
    void tablesGoByTheirDatabasesName() {
        Table<OrderId, Order> orders = Table.of("orders", Order.class, OrderId.class);
        try (Database db = Database.builder(shop, "shop/db").declare(orders).open()) {
            assertThat(db.<Order, RuntimeException>transact(tx -> tx.insert(orders, new Order(1, "tea")))
                            .item())
                    .isEqualTo("tea");
        }
        assertDenied(() -> Database.builder(shop, "bank").declare(orders).open(), "bank");
    }

    @Test
    void onlyAnAdministratorDeploys() {
        assertDenied(() -> shop.deployments().deploy("tally", Tally.class), "Only an administrator");
        admin.deployments().deploy("tally", Tally.class);
        shop.open("shop/remote", Tally.class).add(2);
        assertThat(reader.open("shop/remote", Tally.class, View.remote()).count())
                .isEqualTo(2);
        assertDenied(() -> reader.open("prices/tea", Tally.class, View.remote()), "no read right");
        assertDenied(() -> shop.deployments().remove("tally"), "Only an administrator");
    }
}
