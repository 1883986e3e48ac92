package dev.plait.integration.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.blob.BlobStore;
import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TrimmedException;
import dev.plait.txn.Database;
import dev.plait.txn.Table;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * What earlier versions wrote has to stay readable, so a fixture is never made anew. A change of format adds one: run this
 * test with {@code -Dplait.fixture=N}.
 */
class FormatsTest extends WithStore {
    private static final Path FIXTURES = Programs.CHECKOUT.resolve("integration-tests/src/test/resources/formats");
    private static final String NEW_FIXTURE = "plait.fixture";

    record Order(long number, String item) {}

    private static final Table<Long, Order> ORDERS = Table.of("orders", Order.class, Long.class, "number");

    public static class Account {
        private long balance;

        @Accessor
        public long balance() {
            return balance;
        }

        @Mutator
        public void deposit(long amount) {
            balance += amount;
        }
    }

    private static SharedSortedMap<Integer, String> prices(Plait plait) {
        return SharedSortedMap.open(plait, "prices", Integer.class, String.class);
    }

    private static String price(int round) {
        return (round + " ").repeat(2000);
    }

    @Test
    @EnabledIfSystemProperty(named = NEW_FIXTURE, matches = "\\d+", disabledReason = "only for a new format")
    void writeAFixture() throws IOException {
        start(builder -> builder.historyWindow(Duration.ZERO));
        for (int round = 0; round < 300; round++) {
            prices(plait).set(round % 3, price(round));
        }
        eventually("a checkpoint has replaced history", () -> isTrimmed(log, "object.horizon:prices"));
        compactAway(() -> plait.log().trim("emptied", append("emptied", "gone")));
        plait.open("account", Account.class).deposit(40);
        plait.snapshots().create("before");
        Path full = backUp("full.plb");
        plait.open("account", Account.class).deposit(2);
        append("raw", "bytes");
        BlobStore.open(plait).put("blob", new ByteArrayInputStream("a blob".getBytes(UTF_8)));
        try (Database database = Database.builder(plait, "shop").declare(ORDERS).open()) {
            database.transact(tx -> tx.insert(ORDERS, new Order(1, "tea")));
        }
        backUp("incremental.plb", "--since", full);
        stop();

        Path fixture = Files.createDirectories(FIXTURES).resolve(System.getProperty(NEW_FIXTURE) + ".zip");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(fixture, StandardOpenOption.CREATE_NEW));
                Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                zip.putNextEntry(
                        new ZipEntry(directory.relativize(file).toString().replace('\\', '/')));
                Files.copy(file, zip);
            }
        }
    }

    @Test
    void everyFixtureOpensAndTheNewestIsOfTodaysFormats() throws IOException {
        Set<String> formats = new TreeSet<>();
        for (String name : FIXTURES.toFile().list()) {
            Path old = unzip(name);
            formats.add(formatsOf(old.resolve("data"), old.resolve("full.plb")));
            assertThat(succeeds("fsck", old.resolve("data"))).startsWith("intact");
            assertHasTheContents(old.resolve("data"));
            assertHasTheContents(restore(old.resolve("full.plb"), old.resolve("incremental.plb")));
        }
        assertThat(formats).contains(formatsOf(path("data"), backUp("today")));
    }

    private static String formatsOf(Path data, Path backup) throws IOException {
        return Files.readAllLines(data.resolve("plait.id")).get(1) + ", backup "
                + ByteBuffer.wrap(Files.readAllBytes(backup)).getInt(13);
    }

    private Path unzip(String name) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(FIXTURES.resolve(name)))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                Path file = path(name).resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
        return path(name);
    }

    private static void assertHasTheContents(Path data) throws IOException {
        try (Plait old = Plait.connect("file:" + data);
                Database database =
                        Database.builder(old, "shop").declare(ORDERS).open();
                InputStream blob = BlobStore.open(old).get("blob")) {
            Account account = old.open("account", Account.class);
            assertThat(account.balance()).isEqualTo(42);
            assertThat(old.snapshotAt(old.snapshots().list().get(0).address(), account::balance))
                    .isEqualTo(40);
            assertThat(prices(old).values()).containsExactly(price(297), price(298), price(299));
            assertThat(old.log().read("raw", 0, 9))
                    .singleElement()
                    .matches(item -> new String(item.data(), UTF_8).equals("bytes"));
            assertThatThrownBy(() -> old.log().read("emptied", 0, 1)).isInstanceOf(TrimmedException.class);
            assertThat(blob).hasContent("a blob");
            List<Order> orders = database.snapshot(tx -> tx.scan(ORDERS).toList());
            assertThat(orders).containsExactly(new Order(1, "tea"));
        }
    }
}
