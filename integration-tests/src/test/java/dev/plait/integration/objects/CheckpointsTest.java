package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.integration.objects.Fixtures.Stock;
import dev.plait.objects.SharedMap;
import dev.plait.objects.Update;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.Codec;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StoredAs;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.Unchecked;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Event;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.Manifest;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.server.PlaitServer;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointsTest extends WithServer {
    static class Blobs {
        private final Map<Integer, Bytes> byKey = new TreeMap<>();

        @Mutator
        void put(@ConflictKey int key, Bytes value) {
            byKey.put(key, value);
        }

        @Accessor
        Bytes get(@ConflictKey int key) {
            return byKey.get(key);
        }
    }

    private static Bytes blob(int seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return Bytes.of(bytes);
    }

    private static long append(LogAccess log, Write write) {
        return ((Outcome.Committed) log.append(Proposal.unconditional(List.of(write)), Map.of(), log.deadline())
                        .await())
                .address();
    }

    private long trimOf(String object) {
        try (LogAccess log = LogClients.connect(url, Duration.ofSeconds(30), true)) {
            return log.bounds(ObjectName.root(object).stream(), log.deadline())
                    .await()
                    .trimmedThrough();
        }
    }

    @Test
    void newClientsAndViewsBehindTheTrimStartFromTheCheckpoint() {
        Counter behind = newClient().open("c", Counter.class);
        assertThat(behind.count()).isZero();
        Counter counter = plait.open("c", Counter.class);
        for (int i = 0; i < 500; i++) {
            counter.next();
        }
        Fixtures.trimAll(url);

        Plait fresh = newClient();
        assertThat(fresh.open("c", Counter.class).count()).isEqualTo(500);
        assertThat(fresh.statistics().entriesPlayed()).isLessThan(100);
        assertThat(trimOf("c")).isGreaterThan(400);
        assertThat(behind.next()).isEqualTo(501);
    }

    @Test
    void aManifestThatClaimsMoreThanItsPartsTakesNoMemoryForIt() {
        plait.open("c", Counter.class).next();
        ObjectName name = ObjectName.root("c");
        try (LogAccess log = LogClients.connect(url, Duration.ofSeconds(30), true)) {
            Life life = new Lifeline(log, name).latest().life();
            long part = append(log, Write.whole(Part.data(name.checkpointStream(), new byte[8])));
            // The JVM has no array of the largest size, so an attempt to make one would be an error of another kind.
            Map<List<Long>, Integer> claims = Map.of(
                    List.of(part), Integer.MAX_VALUE, List.of(part, part), 16, List.of(part - 1), 8, List.of(), 8);
            claims.forEach((parts, bytes) -> {
                Manifest forged = new Manifest(plait.address(), Instant.EPOCH, 0, List.of(), 0, 0, bytes, 8, parts);
                append(log, Event.of(Event.Kind.CHECKPOINT, life, 0, forged).toWrite(name));
                assertThatThrownBy(() -> newClient().open("c", Counter.class).count())
                        .hasMessageContaining("does not match its parts");
            });
        }
    }

    @Test
    void readersAndAHeldSnapshotNeverSeePartialStateWhileTrimsRace() throws Exception {
        Stock stock = plait.open("s", Stock.class);
        List<Plait> readers = List.of(newClient(), own(Fixtures.checkpointing(url)), plait);
        AtomicInteger done = new AtomicInteger();
        int rounds = 400;
        try (LogAccess log = LogClients.connect(url, Duration.ofSeconds(30), true)) {
            Fixtures.inParallel(18, thread -> {
                Plait client = readers.get(thread % readers.size());
                Stock view = client.open("s", Stock.class);
                while (done.get() < rounds) {
                    int least = done.get();
                    if (thread == 0) {
                        plait.transact(() -> {
                            stock.add("a", 1);
                            stock.add("b", stock.level("a") - stock.level("b"));
                        });
                        done.incrementAndGet();
                    } else if (thread == 1) {
                        Fixtures.trimAll(log);
                    } else {
                        assertThat(view.level("a")).isGreaterThanOrEqualTo(least);
                        try {
                            client.snapshot(() -> {
                                int a = view.level("a");
                                Thread.sleep(thread == 2 ? 200 : 5);
                                assertThat(view.level("b")).isEqualTo(a).isGreaterThanOrEqualTo(least);
                            });
                        } catch (TrimmedException e) {
                            assertThat(e).hasMessageContaining("too old");
                        }
                    }
                }
            });
        }
        assertThat(trimOf("s")).isPositive();
        assertThat(newClient().open("s", Stock.class).level("b")).isEqualTo(rounds);
        readers.forEach(client -> assertThat(client.statistics().alarms()).isEmpty());
    }

    @Test
    void objectWithoutACheckpointKeepsItsEntriesAndHoldsBackNoOther() {
        Counter unread = plait.open("unread", Counter.class);
        Counter read = plait.open("read", Counter.class);
        for (int i = 0; i < 300; i++) {
            plait.transact(() -> {
                unread.add(1);
                read.next();
            });
            if (i % 100 == 99) {
                Fixtures.trimAll(url);
            }
        }
        assertThat(trimOf("unread")).isZero();
        assertThat(trimOf("read")).isPositive();
        assertThat(newClient().open("unread", Counter.class).count()).isEqualTo(300);
    }

    @Test
    void valuesNearTheLimitOfAnEntryAreCheckpointedInParts() throws Exception {
        Plait client = newClient();
        Blobs blobs = client.open("b", Blobs.class);
        int length = 9 << 20;
        for (int key = 0; key < 3; key++) {
            blobs.put(key, blob(key, length));
        }
        for (int round = 0; trimOf("b") == 0 || client.statistics().checkpoints() < 2; round++) {
            assertThat(round).isLessThan(40);
            blobs.put(0, blob(0, length));
            assertThat(blobs.get(0).length()).isEqualTo(length);
            Fixtures.trimAll(url);
        }
        Blobs reopened = newClient().open("b", Blobs.class);
        for (int key = 0; key < 3; key++) {
            assertThat(reopened.get(key)).isEqualTo(blob(key, length));
        }
        assertThat(client.statistics().alarms()).isEmpty();
    }

    @Test
    void checkpointerThatDiesAtAnyStepLeavesTheObjectWhole() throws Exception {
        Blobs writer = plait.open("b", Blobs.class);
        for (int appends = 0; appends < 5; appends++) {
            writer.put(appends, blob(appends, 1_500_000));
            AtomicInteger left = new AtomicInteger(appends);
            try (Plait dying = Fixtures.intercepted(url, (method, proceed) -> {
                if (method.equals("append") && left.getAndDecrement() <= 0) {
                    throw new ClosedException("killed");
                }
                return proceed.call();
            })) {
                assertThat(dying.open("b", Blobs.class).get(0)).isNotNull();
            }
            Fixtures.trimAll(url);
            try (Plait reader = Fixtures.intercepted(url, (method, proceed) -> {
                if (method.equals("append")) {
                    throw new ClosedException("read-only");
                }
                return proceed.call();
            })) {
                for (int key = 0; key <= appends; key++) {
                    assertThat(reader.open("b", Blobs.class).get(key)).isEqualTo(blob(key, 1_500_000));
                }
            }
        }
    }

    static class Moody {
        static volatile int mood;
        private long sum;

        @Mutator
        @Unchecked
        void add() {
            sum += mood;
        }

        @Accessor
        long sum() {
            return sum;
        }
    }

    @Test
    void viewThatDisagreesWithACheckpointNamesTheClass() {
        Plait other = own(Fixtures.checkpointing(url));
        Moody first = plait.open("m", Moody.class);
        Moody second = other.open("m", Moody.class);
        for (int i = 1; i <= 100; i++) {
            first.add();
            Moody.mood = 1;
            assertThat(first.sum()).isEqualTo(i);
            Moody.mood = 2;
            assertThat(second.sum()).isEqualTo(2L * i);
        }
        assertThat(other.statistics().alarms())
                .first()
                .asString()
                .contains(Moody.class.getName(), "not deterministic", "'m'");
        assertThat(other.statistics().checkpoints()).isZero();
    }

    record Price(long cents) {}

    static class Till {
        private final List<Price> prices = new ArrayList<>();

        @Mutator
        void ring(long cents) {
            prices.add(new Price(cents));
        }

        @Accessor
        int count() {
            return prices.size();
        }
    }

    private Plait withPriceCodec() {
        return own(Plait.builder(url)
                .codec(Price.class, new Codec<>() {
                    @Override
                    public byte[] encode(Price price) {
                        return ByteBuffer.allocate(Long.BYTES)
                                .putLong(price.cents())
                                .array();
                    }

                    @Override
                    public Price decode(byte[] bytes) {
                        return new Price(ByteBuffer.wrap(bytes).getLong());
                    }
                })
                .connect());
    }

    /** A server with the class deployed is such a reader. */
    @Test
    void readerWithoutTheWritersCodecLeavesNoCheckpointThatTheWriterCannotRead() {
        Till till = withPriceCodec().open("t", Till.class);
        for (int i = 0; i < 100; i++) {
            till.ring(i);
        }
        assertThat(plait.open("t", Till.class).count()).isEqualTo(100);
        Fixtures.trimAll(url);
        assertThat(withPriceCodec().open("t", Till.class).count()).isEqualTo(100);
    }

    static class Twins {
        private final List<Integer> left = new ArrayList<>();
        private List<Integer> right = new ArrayList<>();

        @Mutator
        void join() {
            right = left;
        }

        @MutatorAccessor
        int addLeft(int value) {
            left.add(value);
            return right.size();
        }
    }

    @Test
    void sharedReferencesSurviveACheckpoint() {
        Twins twins = plait.open("t", Twins.class);
        twins.join();
        for (int i = 0; i < 200; i++) {
            twins.addLeft(i);
        }
        Fixtures.trimAll(url);
        assertThat(trimOf("t")).isPositive();
        assertThat(newClient().open("t", Twins.class).addLeft(0)).isEqualTo(201);
    }

    @Test
    void viewsAreEvictedToStayWithinTheBudgetAndComeBackWhole() {
        Plait small = own(Plait.builder(url).viewMemory(1 << 20).connect());
        List<Blobs> all = IntStream.range(0, 20)
                .mapToObj(i -> small.open("b" + i, Blobs.class))
                .toList();
        for (int i = 0; i < all.size(); i++) {
            all.get(i).put(0, blob(i, 100_000));
        }
        for (int i = 0; i < 2 * all.size(); i++) {
            assertThat(all.get(i % all.size()).get(0)).isEqualTo(blob(i % all.size(), 100_000));
        }
        assertThat(small.statistics().evictions()).isGreaterThan(10);
    }

    /** Its views leave their values in the log, and find them only there. */
    private ViewSettings paging() {
        return new ViewSettings(
                Clock.systemUTC(),
                4096,
                4096,
                Runnable::run,
                stream -> true,
                (stream, address, offset, length) -> null);
    }

    @Test
    void checkpointsGoOnAfterAValueThatNobodyReadsHasBeenTrimmedUnderTheView() {
        Plait paging =
                own(new Engine(LogClients.connect(url, Duration.ofSeconds(30), true), new Codecs(Map.of()), paging()));
        Blobs blobs = paging.open("b", Blobs.class);
        blobs.put(-1, blob(-1, 1000));
        for (int round = 0; round < 3; round++) {
            long before = trimOf("b");
            for (int i = 0; i < 30; i++) {
                blobs.put(0, blob(i, 1000));
                assertThat(blobs.get(1)).isNull();
            }
            Fixtures.trimAll(url);
            assertThat(trimOf("b")).isGreaterThan(before);
        }
        assertThat(blobs.get(-1)).isEqualTo(blob(-1, 1000));
    }

    @Test
    void embeddedStoreFreesOverwrittenAndDeletedDataByItself(@TempDir Path data) throws Exception {
        try (Plait embedded = Plait.builder("file:" + data)
                .sync(false)
                .historyWindow(Duration.ZERO)
                .viewMemory(1 << 20)
                .connect()) {
            Blobs blobs = embedded.open("b", Blobs.class);
            blobs.put(-1, blob(-1, 500_000));
            long early = embedded.address();
            int[] round = {0};
            Fixtures.await(() -> {
                blobs.put(0, blob(++round[0], 50_000));
                assertThat(blobs.get(0)).isEqualTo(blob(round[0], 50_000));
                return catchThrowable(() -> embedded.find("b", Blobs.class, View.at(early)))
                        instanceof TrimmedException;
            });
            assertThat(blobs.get(-1)).isEqualTo(blob(-1, 500_000));

            embedded.delete("b");
            Fixtures.await(() -> embedded.log().streams("object", "", 1).isEmpty());
        }
    }

    @Test
    void updatesReachValuesThatWereLeftInTheLog() {
        Plait paging =
                own(new Engine(LogClients.connect(url, Duration.ofSeconds(30), true), new Codecs(Map.of()), paging()));
        SharedMap<Integer, byte[]> rows = SharedMap.open(paging, "rows", Integer.class, byte[].class, View.local());
        for (int key = 0; key < 20; key++) {
            rows.set(key, blob(key, 1000).toArray());
        }
        Fixtures.trimAll(url);
        for (int key = 0; key < 20; key++) {
            ByteBuffer expected = ByteBuffer.wrap(blob(key, 1000).toArray());
            rows.update(key, Update.addAt(0, 5));
            assertThat(rows.get(key))
                    .isEqualTo(expected.putLong(0, expected.getLong(0) + 5).array());
        }
    }

    @Test
    void remoteViewAnswersRightlyWhetherOrNotItsValuesAndUpdatesNeedTheJournal(@TempDir Path data) {
        try (PlaitServer small = PlaitServer.builder()
                        .data(data)
                        .listen("127.0.0.1:0")
                        .sync(false)
                        .viewMemory(1 << 20)
                        .start();
                Plait client = Plait.connect(small.url())) {
            SharedMap<Integer, byte[]> rows =
                    SharedMap.open(client, "rows", Integer.class, byte[].class, View.remote());
            Map<Integer, byte[]> expected = new TreeMap<>();
            Random random = new Random(1);
            for (int step = 0; step < 3000; step++) {
                int key = random.nextInt(500);
                if (!expected.containsKey(key) || random.nextBoolean()) {
                    // Every other value is too small to be left in the journal.
                    expected.put(key, blob(step, step % 2 == 0 ? 2000 : 100).toArray());
                    rows.set(key, expected.get(key));
                } else {
                    ByteBuffer value = ByteBuffer.wrap(expected.get(key));
                    value.putLong(0, value.getLong(0) + step);
                    rows.update(key, Update.addAt(0, step));
                }
                if (step % 3 == 0) {
                    assertThat(rows.get(key)).isEqualTo(expected.get(key));
                }
            }
            expected.forEach((key, value) -> assertThat(rows.get(key)).isEqualTo(value));
        }
    }

    @Test
    void aServersManifestSharesItsEntryOnlyWithASmallState() {
        Plait paging =
                own(new Engine(LogClients.connect(url, Duration.ofSeconds(30), true), new Codecs(Map.of()), paging()));
        try (LogAccess log = LogClients.connect(url, Duration.ofSeconds(30), true)) {
            for (int size : List.of(100, 3000, 16_500, 20_000)) {
                Blobs blobs = paging.open("b" + size, Blobs.class);
                for (int i = 0; i < 100; i++) {
                    blobs.put(0, blob(i, size));
                    assertThat(blobs.get(1)).isNull();
                }
                Event last =
                        new Lifeline(log, ObjectName.root("b" + size)).refresh().event();
                Fixtures.trimAll(log);

                assertThat(last.kind()).isEqualTo(Event.Kind.CHECKPOINT);
                assertThat(last.manifest().parts().contains(0L)).isEqualTo(size == 100 || size == 16_500);
                assertThat(trimOf("b" + size)).isPositive();
                assertThat(newClient().open("b" + size, Blobs.class).get(0)).isEqualTo(blob(99, size));
            }
        }
    }

    @Test
    void noPartIsStoredOnceTheObjectHasGone() {
        List<Runnable> waiting = new ArrayList<>();
        AtomicBoolean checkpointing = new AtomicBoolean();
        AtomicBoolean deleted = new AtomicBoolean();
        LogAccess log = Fixtures.interceptedLog(url, (method, arguments, proceed) -> {
            if (method.equals("append") && checkpointing.get() && !deleted.getAndSet(true)) {
                newClient().delete("b");
            }
            return proceed.call();
        });
        Plait slow = own(new Engine(
                log,
                new Codecs(Map.of()),
                new ViewSettings(Clock.systemUTC(), 1 << 26, 4096, waiting::add, stream -> true, null)));
        Blobs blobs = slow.open("b", Blobs.class);
        for (int i = 0; !deleted.get(); i++) {
            assertThat(i).isLessThan(10);
            blobs.put(0, blob(i, 20_000));
            assertThat(blobs.get(1)).isNull();
            checkpointing.set(true);
            while (!waiting.isEmpty()) {
                waiting.remove(0).run();
            }
            checkpointing.set(false);
        }

        assertThat(plait.log().streams("object.checkpoint:", "", 1)).isEmpty();
    }

    @StoredAs("Counter")
    static class Doubler {
        private long count;

        @MutatorAccessor
        long next() {
            count += 2;
            return count;
        }
    }

    @StoredAs("Counter")
    static class Annotated extends Counter {
        private String note = "";

        @Accessor
        String note() {
            return note;
        }
    }

    @Test
    void versionCheckpointsAnothersCallsOnlyAfterGoingOnAloneForAnHour() {
        plait.open("c", Counter.class).next();
        Fixtures.MovableClock clock = new Fixtures.MovableClock();
        clock.now = Instant.now();
        Plait later = own(Fixtures.checkpointing(url, clock));
        Doubler doubler = later.open("c", Doubler.class);
        IntStream.range(0, 100).forEach(i -> doubler.next());
        assertThat(later.statistics().checkpoints()).isZero();
        clock.now = clock.now.plus(Duration.ofHours(2));
        IntStream.range(0, 100).forEach(i -> doubler.next());
        assertThat(later.statistics().checkpoints()).isPositive();
    }

    @Test
    void versionThatOnlyReadsWritesNoCheckpoint() {
        Counter counter = plait.open("c", Counter.class);
        IntStream.range(0, 100).forEach(i -> counter.add(1));
        Plait reader = own(Fixtures.checkpointing(url));
        assertThat(reader.open("c", Annotated.class).count()).isEqualTo(100);
        assertThat(reader.statistics().checkpoints()).isZero();
        assertThat(counter.count()).isEqualTo(100);
        assertThat(plait.statistics().checkpoints()).isPositive();
    }
}
