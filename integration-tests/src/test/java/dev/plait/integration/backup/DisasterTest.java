package dev.plait.integration.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.blob.BlobStore;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedMap;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import dev.plait.server.internal.backup.Backup;
import dev.plait.server.internal.backup.Throttle;
import dev.plait.txn.Database;
import dev.plait.txn.Table;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Objects and tables are checkpointed and trimmed all the while, on nodes that each have only some of the log. */
@Tag(Programs.ALONE)
@Timeout(240)
class DisasterTest {
    private static final int ACCOUNTS = 20;
    private static final String PADDING = "x".repeat(20_000);

    record Account(int id, long balance, String padding) {}

    private static final Table<Integer, Account> TABLE = Table.of("accounts", Account.class, Integer.class, "id");

    @TempDir
    Path directory;

    private final List<AutoCloseable> running = new ArrayList<>();
    private final Map<String, PlaitServer> nodeAt = new HashMap<>();
    private final AtomicLong transfers = new AtomicLong();
    private volatile boolean stopped;

    @AfterEach
    void stopAll() throws Exception {
        stopped = true;
        while (!running.isEmpty()) {
            running.remove(running.size() - 1).close();
        }
    }

    private <T extends AutoCloseable> T closeLater(T resource) {
        running.add(resource);
        return resource;
    }

    private String startCluster(Path root) throws InterruptedException {
        List<String> seeds = Stream.generate(
                        () -> closeLater(PortBlock.take()).endpoint().toString())
                .limit(3)
                .toList();
        List<PlaitServer> nodes = seeds.stream()
                .map(seed -> closeLater(PlaitServer.builder()
                        .data(root.resolve("node" + seeds.indexOf(seed)))
                        .listen(seed)
                        .seeds(seeds.toArray(String[]::new))
                        .copies(2)
                        .sync(false)
                        .historyWindow(Duration.ofSeconds(1))
                        .launch()))
                .toList();
        for (PlaitServer node : nodes) {
            assertThat(node.awaitReady()).isTrue();
            nodeAt.put(seeds.get(nodes.indexOf(node)), node);
        }
        return "plait://" + String.join(",", seeds);
    }

    private static SharedMap<Integer, Account> side(Plait plait, int side) {
        return SharedMap.open(plait, "side" + side, Integer.class, Account.class);
    }

    private static Database tables(Plait plait) {
        return Database.builder(plait, "bank")
                .declare(TABLE)
                .checkpointAfterBytes(1 << 20)
                .open();
    }

    private static Account plus(Account account, int id, long amount) {
        return new Account(id, (account == null ? 0 : account.balance()) + amount, PADDING);
    }

    /** Each transfer is made among the objects first, and then in the table. */
    private void transfer(Plait plait, Database database) {
        SharedMap<Integer, Account> left = side(plait, 0);
        SharedMap<Integer, Account> right = side(plait, 1);
        for (Random random = new Random(1); !stopped; transfers.incrementAndGet()) {
            int id = random.nextInt(ACCOUNTS);
            plait.transact(() -> {
                left.set(id, plus(left.get(id), id, -1));
                right.set(id, plus(right.get(id), id, 1));
            });
            database.transact(tx -> {
                tx.put(TABLE, plus(tx.get(TABLE, id), id, 1));
                return id;
            });
        }
    }

    private static boolean hasAGap(LogAccess log) {
        Stretch stretch = new Stretch(List.of(), 0, true);
        for (long mark = log.snapshot(log.deadline()).await(); stretch.whole() && stretch.through() < mark; ) {
            stretch = log.follow("", stretch.through(), log.deadline()).await();
        }
        return !stretch.whole();
    }

    private static long sum(Collection<Account> accounts) {
        return accounts.stream().mapToLong(Account::balance).sum();
    }

    private static void assertInvariant(String url, long acknowledged, byte[] blob) throws IOException {
        try (Plait plait = Plait.connect(url);
                Database database = tables(plait)) {
            long moved = sum(side(plait, 1).values());
            assertThat(sum(side(plait, 0).values())).isEqualTo(-moved);
            assertThat(sum(database.snapshot(tx -> tx.scan(TABLE).toList())))
                    .isBetween(moved - 1, moved)
                    .isGreaterThanOrEqualTo(acknowledged);
            try (InputStream in = BlobStore.open(plait).get("blob")) {
                assertThat(in.readAllBytes()).isEqualTo(blob);
            }
        }
    }

    @Test
    void aClusterThatIsDestroyedUnderLoadComesBackWithItsInvariant() throws Exception {
        ScratchDirectory lost = new ScratchDirectory(Files.createDirectory(directory.resolve("lost")));
        String url = startCluster(lost.path());
        Plait plait = closeLater(Plait.connect(url));
        byte[] blob = new byte[300_000];
        new Random(2).nextBytes(blob);
        BlobStore.open(plait).put("blob", new ByteArrayInputStream(blob));
        Database database = closeLater(tables(plait));
        CompletableFuture<Void> load =
                CompletableFuture.runAsync(() -> transfer(plait, database), task -> new Thread(task).start());
        ThreadedLogClient log = closeLater(WithStore.connect(url));
        WithStore.eventually(
                "objects are trimmed and the log has gaps",
                () -> load.isDone() || (WithStore.isTrimmed(log, "object.horizon:side0") && hasAGap(log)));

        Path full = directory.resolve("full");
        Path more = directory.resolve("more");
        Path mirror = directory.resolve("mirror");
        long beforeFull = transfers.get();
        WithStore.succeeds("backup", "--url", url, full);
        // Under this load, each copy that yields leaves the next far more to do.
        WithStore.succeeds("mirror", "--url", url, "--data", mirror, "--once", "--no-yield");
        long mirrored = plait.address();
        WithStore.eventually(
                "the store trims past the backup",
                () -> load.isDone()
                        || log.bounds("object.horizon:side0", log.deadline())
                                        .await()
                                        .trimmedThrough()
                                > mirrored);
        long beforeMore = transfers.get();
        WithStore.succeeds("backup", "--url", url, more, "--since", full, "--no-yield");
        WithStore.succeeds("mirror", "--url", url, "--data", mirror, "--once", "--no-yield");
        stopped = true;
        load.join();
        stopAll();
        assertThat(WithStore.succeeds("fsck", lost.path().resolve("node1"))).contains("intact", "node of cluster");
        lost.close();

        WithStore.succeeds("restore", full, "--data", directory.resolve("older"));
        assertInvariant("file:" + directory.resolve("older"), beforeFull, blob);
        WithStore.succeeds("mirror", "promote", "--data", mirror);
        assertInvariant("file:" + mirror, beforeMore, blob);
        WithStore.succeeds("restore", full, more, "--data", directory.resolve("node0"));
        assertInvariant(startCluster(directory), beforeMore, blob);
    }

    @Test
    void aBackupGoesOnWhenTheSequencersNodeStops() throws Exception {
        String url = startCluster(directory);
        Plait plait = closeLater(Plait.connect(url));
        ThreadedLogClient log = closeLater(WithStore.connect(url));
        WithStore.eventually(
                "every node has its copies",
                () -> log.status(log.deadline()).await().nodes().stream()
                        .allMatch(node -> node.state() == NodeStatus.State.SERVING));
        List<byte[]> written = new ArrayList<>();
        for (Random random = new Random(3); written.size() < 24; ) {
            byte[] data = new byte[256 << 10];
            random.nextBytes(data);
            plait.log().append("s", data);
            written.add(data);
        }
        NodeStatus before = log.status(log.deadline()).await();
        String sequencer = before.nodes().stream()
                .filter(NodeStatus.MemberStatus::sequencer)
                .map(node -> node.member().address().toString())
                .findAny()
                .orElseThrow();

        Path full = directory.resolve("full");
        try (Backup backup = new Backup(log, null);
                OutputStream out = Files.newOutputStream(full)) {
            backup.writeTo(out, Throttle.YIELDING, progress -> {
                if (nodeAt.containsKey(sequencer)) {
                    assertThat(progress.done()).isLessThan(progress.total() - 12);
                    nodeAt.remove(sequencer).close();
                }
            });
        }

        assertThat(nodeAt).hasSize(2);
        assertThat(log.status(log.deadline()).await().epoch()).isGreaterThan(before.epoch());
        WithStore.succeeds("restore", full, "--data", directory.resolve("restored"));
        try (Plait restored = Plait.connect("file:" + directory.resolve("restored"))) {
            for (long after = 0; !written.isEmpty(); ) {
                var item = restored.log().read("s", after, 1).get(0);
                assertThat(item.data()).isEqualTo(written.remove(0));
                after = item.address();
            }
        }
    }
}
