package dev.plait.integration.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.disk.MemoryDisk;
import dev.plait.objects.SharedMap;
import dev.plait.protocol.internal.local.LocalLink;
import dev.plait.protocol.internal.thread.PlainLoop;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.life.TrimHolds;
import dev.plait.runtime.internal.life.Trimmer;
import dev.plait.runtime.internal.view.Background;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.server.internal.RunningNode;
import dev.plait.server.internal.backup.Backup;
import dev.plait.server.internal.backup.Throttle;
import dev.plait.server.internal.host.BuiltInClasses;
import dev.plait.server.internal.host.HostSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HoldsTest extends WithStore {
    private static void trim(LogAccess log, String object) {
        new Trimmer(log).trim(ObjectName.root(object), Long.MAX_VALUE, new SnapshotTable(log).read());
    }

    @Test
    void aHoldKeepsHistoryForTheNextBackupWhichTakesItOver() {
        SharedMap<String, String> map = SharedMap.open(plait, "map", String.class, String.class);
        Path full = backUp("full", "--hold", "1h");
        map.set("key", "wanted");
        long address = plait.address();
        plait.delete("map");
        trim(log, "map");
        assertThat(isTrimmed(log, "object:map")).isFalse();
        String first = succeeds("backup", "holds", "--url", server.url());

        Path more = backUp("more", "--since", full, "--hold", "1h");
        trim(log, "map");
        assertThat(isTrimmed(log, "object:map")).isTrue();
        try (Plait restored = Plait.connect("file:" + restore(full, more, "--to-address", address))) {
            assertThat(SharedMap.open(restored, "map", String.class, String.class)
                            .get("key"))
                    .isEqualTo("wanted");
        }
        assertThat(succeeds("backup", "holds", "--url", "file:" + restore(full, more)))
                .isEmpty();

        String second = succeeds("backup", "holds", "--url", server.url());
        assertThat(second).hasLineCount(1).doesNotContain(first.split("\t", -1)[0]);
        succeeds("backup", "holds", "--url", server.url(), "--release", second.split("\t", -1)[0]);
        assertThat(succeeds("backup", "holds", "--url", server.url())).isEmpty();
        assertThat(fails(1, "backup", "holds", "--url", server.url(), "--release", "other"))
                .contains("no hold 'other'");
        assertThat(fails(2, "backup", "--url", server.url(), path("no"), "--hold", "32d"))
                .contains("31 days");
    }

    @Test
    void backupsThatKeepDyingCannotKeepADiskFull() throws IOException {
        PlainLoop loop = new PlainLoop("plait-node");
        HostSettings settings = new HostSettings(Duration.ZERO, 16 << 20, own -> new BuiltInClasses());
        try (RunningNode node = RunningNode.start(loop, () -> new MemoryDisk(12 << 20), false, settings)) {
            ThreadedLogClient small = LogClients.inProcess(
                    loop,
                    (endpoint, listener) -> LocalLink.connect(loop, listener, node.node()::accept),
                    node.node().hints(),
                    Duration.ofSeconds(30));
            ViewSettings views = new ViewSettings(
                    Clock.systemUTC(), 1 << 24, ViewSettings.CHECKPOINT_BYTES, new Background(), stream -> true, null);
            try (Plait client = new Engine(small, new Codecs(Map.of()), views)) {
                SharedMap<Integer, byte[]> bulk = SharedMap.open(client, "bulk", Integer.class, byte[].class);
                SharedMap<Integer, byte[]> kept = SharedMap.open(client, "kept", Integer.class, byte[].class);
                kept.set(0, new byte[7]);
                boolean full = false;
                for (int key = 0; !full; key++) {
                    if (key % 20 == 0) {
                        startAndKillABackup(small);
                    }
                    full = !fits(bulk, key);
                }
                assertThat(kept.get(0)).hasSize(7);
                try (Backup backup = new Backup(small, null)) {
                    backup.hold(Duration.ofHours(1));
                    assertThat(backup.writeTo(OutputStream.nullOutputStream(), Throttle.YIELDING, step -> {})
                                    .bytes())
                            .isGreaterThan(4 << 20);
                }

                client.delete("bulk");
                trim(small, "bulk");
                boolean trimmed = isTrimmed(small, "object:bulk");
                assertThat(trimmed && !new TrimHolds(small).list().isEmpty())
                        .as("trimmed under a hold")
                        .isFalse();
                eventually("the holds end and the node trims", () -> isTrimmed(small, "object:bulk"));
                eventually("writes resume", () -> fits(kept, 1));
                assertThat(small.list(TrimHolds.PREFIX, "", 10, small.deadline())
                                .await())
                        .isEmpty();
            }
        }
    }

    @Test
    void aHoldIsRenewedWhereTheBackupEndsUntilThatIsVerified() throws IOException {
        long end = append("s", "copied");
        TrimHolds holds = new TrimHolds(log);
        try (Backup backup = new Backup(log, null);
                OutputStream out = Files.newOutputStream(path("full"))) {
            backup.hold(Duration.ofHours(1));
            backup.writeTo(out, Throttle.YIELDING, step -> append("s", "for the next backup"));
            assertThat(holds.release(holds.list().get(0).name())).isTrue();

            // This makes a renewal due.
            backup.hold(Duration.ofHours(1));
            backup.verify(path("full"), step -> {});
            assertThat(holds.list()).extracting(TrimHolds.Hold::address).containsExactly(end);
        }
    }

    /** It is never closed, as after {@code kill -9}. */
    private static void startAndKillABackup(ThreadedLogClient store) {
        Backup backup = new Backup(store, null);
        backup.hold(Duration.ofSeconds(3));
        assertThatThrownBy(() -> backup.writeTo(OutputStream.nullOutputStream(), Throttle.YIELDING, step -> {
                    throw new Killed();
                }))
                .isInstanceOf(Killed.class);
    }

    private static final class Killed extends RuntimeException {}

    private static boolean fits(SharedMap<Integer, byte[]> map, int key) {
        try {
            map.set(key, new byte[100_000]);
            return true;
        } catch (StoreFullException e) {
            return false;
        }
    }
}
