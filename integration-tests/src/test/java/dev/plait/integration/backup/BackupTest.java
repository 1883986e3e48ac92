package dev.plait.integration.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedLock;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Append;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import dev.plait.runtime.internal.life.Trimmer;
import dev.plait.server.Backups;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.backup.Backup;
import dev.plait.server.internal.backup.Chain;
import dev.plait.server.internal.backup.Contents;
import dev.plait.server.internal.backup.Progress;
import dev.plait.server.internal.backup.Restore;
import dev.plait.server.internal.backup.Throttle;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackupTest extends WithStore {
    private Contents backUp(Path file, Path since, Consumer<Progress> meanwhile) throws IOException {
        try (Backup backup = new Backup(log, since);
                OutputStream out = Files.newOutputStream(file)) {
            return backup.writeTo(out, Throttle.YIELDING, meanwhile);
        }
    }

    @Test
    void anEmptyStoreComesBackEmpty() {
        assertThat(contents(restore(backUp("full"), backUp("more", "--since", path("full")))))
                .containsExactly("mark 0");
    }

    @Test
    void streamsComeBackWithTheirAddressesTimesAndTrims() {
        SharedMap.open(plait, "map", String.class, String.class).set("a", "b");
        long shared = plait.log().append(Append.to("kept", new byte[3]).and("emptied", new byte[100_000]));
        long tail = append("emptied", "last");
        plait.log().trim("half", append("half", "gone"));
        append("half", "stays");
        compactAway(() -> plait.log().trim("emptied", tail));

        plait.log().append("large", new byte[10 << 20]);

        Path data = restore(backUp("full", "--verify"));

        assertThat(contents(data)).isEqualTo(contents(log));
        try (Plait restored = Plait.connect("file:" + data)) {
            assertThat(SharedMap.open(restored, "map", String.class, String.class))
                    .containsExactly(Map.entry("a", "b"));
            assertThat(restored.log().tail("emptied")).isEqualTo(tail);
            assertThatThrownBy(() -> restored.log().read("emptied", 0, 1)).isInstanceOf(TrimmedException.class);
            assertThat(restored.log().tail("kept")).isEqualTo(shared);
            assertThat(restored.log().append("emptied", new byte[1])).isEqualTo(plait.address() + 1);
        }
    }

    @Test
    void aTrimThatOvertakesTheCopyBringsItsCheckpointAlong() throws IOException {
        long redo = fill("redo", 4);
        long[] checkpoint = {0};
        Contents written = backUp(path("full"), null, progress -> {
            if (checkpoint[0] == 0) {
                checkpoint[0] = append("checkpoints", "all of the redo");
                compactAway(() -> plait.log().trim("redo", redo));
            }
        });

        assertThat(written.wholeThrough()).isBetween(1L, redo - 1);
        assertThat(contents(restore(path("full")))).isEqualTo(contents(log));
        assertThat(fails(1, "restore", path("full"), "--to-address", redo, "--data", path("no")))
                .contains("had been trimmed", "can be restored: 1 to " + written.wholeThrough() + ", ");
        assertThat(path("no")).doesNotExist();
    }

    @Test
    void aGapWhileTheTrimsAreAskedForStartsThatAgain() throws IOException {
        compactAway(() -> plait.log().trim("early", append("early", "x")));
        long end = plait.address();
        int[] reportsAtTheEnd = {0};
        backUp(path("full"), null, progress -> {
            // The first is for the last entries, and the second for the emptied streams.
            if (progress.done() == end && ++reportsAtTheEnd[0] == 2) {
                compactAway(() -> plait.log().trim("early", append("early", "y")));
            }
        });

        assertThat(plait.address()).isGreaterThan(end);
        assertThat(contents(restore(path("full")))).isEqualTo(contents(log));
    }

    @Test
    void incrementalsAreRightThoughTheirBaseHasBeenTrimmedPast() {
        append("queue", "old");
        append("kept", "x".repeat(5000));
        Path full = backUp("full");
        List<String> first = contents(log);
        long end = plait.address();
        compactAway(() -> plait.log().trim("queue", append("queue", "never copied")));
        Path second = backUp("second", "--since", full);
        append("queue", "new");
        Path third = backUp("third", "--since", second);

        assertThat(third.toFile().length()).isLessThan(1000);
        assertThat(contents(restore(third, full, second))).isEqualTo(contents(log));
        assertThat(contents(restore(full, second, third, "--to-address", end))).isEqualTo(first);
        assertThat(fails(1, "restore", full, third, "--data", path("no")))
                .contains("third continues backup", "not among the files");
        assertThat(fails(1, "restore", full, second, backUp("rival", "--since", full), "--data", path("no")))
                .contains("continue the same backup");
        assertThat(fails(1, "backup", "--url", "file:" + restore(full), "--since", full, path("no")))
                .contains("is a backup of store", "Take a full backup");
        assertThat(path("no")).doesNotExist();
    }

    @Test
    void aStoreThatHasLostWritesCannotBeContinued() throws IOException {
        append("s", "shared");
        stop();
        Path older = Files.createDirectory(path("older"));
        try (Stream<Path> files = Files.list(path("data"))) {
            for (Path file : files.toList()) {
                Files.copy(file, older.resolve(file.getFileName()));
            }
        }
        start();
        append("s", "lost");
        Path full = backUp("full");
        start(builder -> builder.data(older));

        for (int writes = 0; writes < 2; writes++) {
            assertThat(fails(1, "backup", "--url", server.url(), "--since", full, path("more")))
                    .contains("no longer has");
            append("s", "another history");
        }
    }

    @Test
    void restoresToAnAddressOrATime() throws InterruptedException {
        long address = append("s", "wanted");
        List<String> then = contents(log);
        Thread.sleep(20);
        Instant time = Instant.now();
        Thread.sleep(20);
        plait.log().trim("s", append("s", "a mistake"));
        Path full = backUp("full");

        assertThat(contents(restore(full, "--to-address", address))).isEqualTo(then);
        assertThat(contents(restore(full, "--to-time", time))).isEqualTo(then);
        String elsewhere = time.atOffset(java.time.ZoneOffset.ofHours(2))
                .toString()
                .replace("T", " ")
                .replace("+02:00", " +0200");
        assertThat(contents(restore(full, "--to-time", elsewhere))).isEqualTo(then);
        Path no = path("no");
        assertThat(fails(1, "restore", full, "--to-address", 4, "--data", no)).contains("ends at address 3");
        assertThat(fails(1, "restore", full, "--to-time", time.plusSeconds(3600), "--data", no))
                .contains("The backup ends at");
        assertThat(fails(1, "restore", full, "--to-time", time.minusSeconds(3600), "--data", no))
                .contains("no write by");
        assertThat(fails(2, "restore", full, "--to-time", "2030-01-31 14:05", "--data", no))
                .contains("with a zone");
        assertThat(no).doesNotExist();
    }

    @Test
    void objectsRestoreToTheirHistoryWindowThoughTheyWereTrimmedSince() {
        SharedMap<Integer, String> map = SharedMap.open(plait, "map", Integer.class, String.class);
        SharedMap<Integer, String> dropped = SharedMap.open(plait, "dropped", Integer.class, String.class);
        dropped.set(1, "x");
        compactAway(() -> append("churn", "makes a gap"));
        plait.delete("dropped");
        long deleted = plait.address();
        map.set(1, "wanted");
        long address = plait.address();
        map.clear();
        new Trimmer(log).trim(ObjectName.root("dropped"), Long.MAX_VALUE, new SnapshotTable(log).read());
        assertThat(isTrimmed(log, "object:dropped")).isTrue();
        Path full = backUp("full");

        // A store that is restored to before the trim's entry has the trim, and its backups have to know.
        succeeds("backup", "--url", "file:" + restore(full, "--to-address", address), path("again"));
        for (Path file : List.of(full, path("again"))) {
            assertThat(fails(1, "restore", file, "--to-address", deleted - 1, "--data", path("no")))
                    .contains("had been trimmed");
        }
        try (Plait restored = Plait.connect("file:" + restore(full, "--to-address", address))) {
            assertThat(SharedMap.open(restored, "map", Integer.class, String.class))
                    .containsExactly(Map.entry(1, "wanted"));
            SharedMap<Integer, String> again = SharedMap.open(restored, "dropped", Integer.class, String.class);
            again.set(2, "y");
            assertThat(again).containsExactly(Map.entry(2, "y"));
        }
    }

    @Test
    void everyCutAndEveryFlippedByteIsRefusedBeforeAnythingIsWritten() throws IOException {
        append("a", "one");
        append("b", "two");
        byte[] whole = Files.readAllBytes(backUp("full"));
        Path bad = path("bad");
        for (int at = 0; at < whole.length; at++) {
            byte[] flipped = whole.clone();
            flipped[at] ^= (byte) (1 << at % 8);
            for (byte[] bytes :
                    List.of(Arrays.copyOf(whole, at), flipped, Arrays.copyOf(whole, whole.length + 1 + at))) {
                Files.write(bad, bytes);
                assertThatThrownBy(() -> new Restore(Chain.of(List.of(bad)), step -> {}).toEnd(path("no")))
                        .isInstanceOf(StorageException.class)
                        .hasMessageStartingWith(bad.toString());
            }
        }
        assertThat(path("no")).doesNotExist();
        whole[whole.length - 60] ^= 1;
        Files.write(bad, whole);
        assertThat(fails(1, "backup", "--verify", path("full"), bad)).contains("bad is damaged: the frame at byte");
        assertThat(fails(1, "backup", "--verify", path("data").resolve("plait.layout.a")))
                .contains("not a Plait backup");
        whole[16] = 2;
        Files.write(bad, whole);
        assertThat(fails(1, "restore", bad, "--data", path("no"))).contains("format 2", "Upgrade");
    }

    @Test
    void nothingIsOverwritten() throws IOException {
        append("s", "one");
        Path full = backUp("full");
        byte[] before = Files.readAllBytes(full);
        append("s", "two");

        assertThat(fails(1, "backup", "--url", server.url(), full)).contains("exists", "--force");
        assertThat(fails(2, "backup", "--url", server.url(), full, "--force", "--since", full))
                .contains("Name a new file");
        assertThat(fails(1, "backup", "--url", server.url(), full, "--force", "--since", path("absent")))
                .contains("no such file");
        assertThat(fails(2, "backup", full)).contains("--url");
        assertThat(full).hasBinaryContent(before);
        assertThat(directory.toFile().list()).containsExactlyInAnyOrder("data", "full");

        assertThat(fails(1, "restore", full, "--data", path("data"))).contains("never overwritten");
        assertThat(fails(1, "restore", full, "--data", directory)).contains("Choose an empty or new directory");
        assertThat(fails(1, "restore", full, "--data", full)).contains("is not a directory");
        Path more = backUp("more", "--since", full);
        assertThat(fails(2, "backup", "--url", server.url(), full, "--force", "--since", more))
                .contains("Name a new file");
        assertThat(contents(restore(backUp("full", "--force")))).isEqualTo(contents(log));
    }

    @Test
    void onlyAnAdministratorGetsACopySinceAnyOtherWouldLackParts() {
        succeeds("certs", "init", "--ca", path("ca"));
        append("s", "one");
        List<String> all = contents(log);
        stop();
        String reader = issue("reader", "--read", "*");
        String admin = issue("admin", "--admin", "*");
        issue("node", "--node", "--host=127.0.0.1");
        try (PlaitServer secure = PlaitServer.builder()
                .data(path("data"))
                .listen("127.0.0.1:0")
                .tls(path("node"))
                .start()) {
            assertThat(fails(1, "backup", "--url", secure.url() + reader, path("no")))
                    .contains("administrator");
            assertThat(fails(1, "mirror", "--url", secure.url() + reader, "--data", path("no"), "--once"))
                    .contains("administrator");
            assertThat(path("no")).doesNotExist();
            succeeds("backup", "--url", secure.url() + admin, path("full"));
        }
        assertThat(contents(restore(path("full")))).isEqualTo(all);
    }

    /** Returns the end of a URL. */
    private String issue(String name, String option, String value) {
        succeeds("certs", "issue", name, "--ca", path("ca"), "--out", path(name), option, value);
        return "?tls=" + path(name);
    }

    @Test
    void anEmbeddedStoreBacksItselfUp() throws IOException {
        try (Plait embedded = Plait.connect("mem:");
                OutputStream full = Files.newOutputStream(path("full"));
                OutputStream more = Files.newOutputStream(path("more"))) {
            embedded.log().append("s", new byte[1]);
            assertThat(Backups.write(embedded, full)).isEqualTo(1);
            embedded.log().append("s", new byte[2]);
            assertThat(Backups.writeSince(embedded, path("full"), more)).isEqualTo(2);
        }
        assertThat(Backups.restore(List.of(path("more"), path("full")), path("restored")))
                .isEqualTo(2);
        try (Plait restored = Plait.connect("file:" + path("restored"))) {
            assertThat(restored.log().read("s", 0, 9))
                    .extracting(item -> item.data().length)
                    .containsExactly(1, 2);
        }
    }

    @Test
    void aSlowBackupKeepsToItsRateAndShowsProgress() {
        fill("s", 3);
        long start = System.nanoTime();
        Programs.Result result = run("backup", "--url", server.url(), path("full"), "--rate", "1M");

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(2900));
        assertThat(result.status()).isZero();
        assertThat(result.err()).containsPattern("copying: \\d+%, [\\d.]+ MB");
    }

    @Test
    @SuppressWarnings("LockNotBeforeTry") // The backup has to find it held.
    void afterARestoreOldClientsAreTurnedAwayAndTokensStillRise() {
        SharedMap<String, String> cached = SharedMap.open(plait, "map", String.class, String.class, View.local());
        SharedLock lock = SharedLock.open(plait, "lock", Duration.ofSeconds(1));
        cached.set("key", "backed up");
        lock.lock();
        Path full = backUp("full");
        lock.unlock();
        long token = 0;
        for (int i = 0; i < 20; i++) {
            lock.lock();
            token = lock.token();
            lock.unlock();
        }
        cached.set("key", "lost");
        assertThat(cached.get("key")).isEqualTo("lost");
        String address = server.url().substring("plait://".length());
        server.close();

        server = PlaitServer.builder().data(restore(full)).listen(address).start();
        try (Plait fresh = Plait.connect(server.url())) {
            // Now the old client's address is one that the new store has too.
            while (fresh.address() < 200) {
                fresh.log().append("filler", new byte[1]);
            }
            assertThatThrownBy(() -> cached.get("key")).hasMessageContaining("the server now holds store");
            assertThatThrownBy(() -> cached.set("key", "stale")).isInstanceOf(PlaitException.class);
            assertThat(SharedMap.open(fresh, "map", String.class, String.class).get("key"))
                    .isEqualTo("backed up");
            SharedLock again = SharedLock.open(fresh, "lock");
            again.lock();
            assertThat(again.token()).isGreaterThan(token);
        }
    }

    @Test
    void aTimeWhileTheBackupRanIsRefusedIfItsWritesAreNotInIt() throws IOException {
        append("s", "copied");
        Instant[] time = {null};
        Contents written = backUp(path("full"), null, progress -> {
            append("s", "too late");
            time[0] = Instant.now().plusMillis(2);
            eventually("the clock moves on", () -> Instant.now().isAfter(time[0].plusMillis(2)));
        });

        assertThat(written.through()).isEqualTo(1);
        assertThat(fails(1, "restore", path("full"), "--to-time", time[0], "--data", path("no")))
                .contains("The backup ends at");
    }
}
