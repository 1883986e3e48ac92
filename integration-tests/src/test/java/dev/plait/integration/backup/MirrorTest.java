package dev.plait.integration.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.internal.backup.Mirror;
import dev.plait.server.internal.backup.Progress;
import dev.plait.server.internal.backup.Throttle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MirrorTest extends WithStore {
    private static final class Killed extends RuntimeException {}

    private static class Quiet implements Mirror.Listener {
        @Override
        public void onProgress(Progress progress) {}

        @Override
        public boolean onCaughtUp(long address) {
            return false;
        }

        @Override
        public boolean onUnavailable(UnavailableException failure) {
            return true;
        }
    }

    private void mirrorOnce() {
        assertThat(succeeds("mirror", "--url", server.url(), "--data", path("mirror"), "--once"))
                .isEqualToIgnoringNewLines("ready at address " + plait.address());
    }

    /** Returns false if it caught up before that. */
    private boolean mirrorUntilKilled(int steps) {
        int[] left = {steps};
        try {
            new Mirror(() -> connect(server.url()), Throttle.YIELDING, new Quiet() {
                        @Override
                        public void onProgress(Progress progress) {
                            if (--left[0] == 0) {
                                throw new Killed();
                            }
                        }
                    })
                    .run(path("mirror"));
            return false;
        } catch (Killed e) {
            return true;
        }
    }

    private Path copyOfMirror() throws IOException {
        Path copy = Files.createTempDirectory(directory, "copy");
        try (Stream<Path> files = Files.list(path("mirror"))) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve(file.getFileName()));
            }
        }
        return copy;
    }

    private Path halfApplied() throws IOException {
        Path note = copyOfMirror().resolve("plait.mirror");
        Files.writeString(note, Files.readString(note).replace("consistent", "copying"));
        assertThat(fails(1, "mirror", "promote", "--data", note.getParent())).contains("never finished");
        return note.getParent();
    }

    private static List<String> promoted(Path mirror) {
        succeeds("mirror", "promote", "--data", mirror);
        return contents(mirror);
    }

    @Test
    void aFirstCopyIsResumedAndCountsOnlyWhenComplete() {
        compactAway(() -> plait.log().trim("emptied", append("emptied", "x")));
        fill("kept", 3);

        assertThat(mirrorUntilKilled(2)).isTrue();
        assertThat(fails(1, "mirror", "promote", "--data", path("mirror"))).contains("never finished");
        // Each run gets less far than it would have to from the start.
        for (int runs = 0; mirrorUntilKilled(6); runs++) {
            assertThat(runs).isLessThan(30);
        }
        assertThat(promoted(path("mirror"))).isEqualTo(contents(log));
    }

    @Test
    void staysAtItsLastTrueStateUntilItHasMadeUpForATrim() throws IOException {
        append("redo", "one");
        mirrorOnce();
        append("kept", "so that some entries come before the gap");
        long[] gap = {0};
        compactAway(() -> {
            gap[0] = append("redo", "never copied");
            plait.log().trim("redo", gap[0]);
        });
        fill("later", 2);

        int steps = 1;
        for (; mirrorUntilKilled(steps); steps += 3) {
            List<String> copy = promoted(copyOfMirror());
            long mark = Long.parseLong(copy.get(0).substring("mark ".length()));
            assertThat(mark).isLessThan(gap[0]);
            assertThat(copy).contains("redo " + new StreamBounds(0, 1));
            assertThat(copy)
                    .as("every entry")
                    .filteredOn(line -> Character.isDigit(line.charAt(0)))
                    .hasSize((int) mark);
        }
        assertThat(steps).isGreaterThan(1);
        assertThat(promoted(path("mirror"))).isEqualTo(contents(log));
    }

    @Test
    void aDifferenceThatWasWholeIsAppliedAfterACrash() throws IOException {
        long redo = append("redo", "one");
        mirrorOnce();
        Path full = backUp("full");
        compactAway(() -> plait.log().trim("redo", redo));
        append("redo", "two");
        Path difference = backUp("difference", "--since", full);

        Path notApplied = copyOfMirror();
        mirrorOnce();
        for (Path crashed : List.of(notApplied, halfApplied(), path("mirror"))) {
            Files.copy(difference, crashed.resolve("plait.mirror.pending"));
            assertThat(promoted(crashed)).isEqualTo(contents(log));
        }
    }

    @Test
    void followsThroughAnOutage() throws InterruptedException {
        AtomicLong reached = new AtomicLong(-1);
        CountDownLatch missed = new CountDownLatch(1);
        String address = server.url().substring("plait://".length());
        try (ThreadedLogClient impatient = LogClients.connect(server.url(), Duration.ofSeconds(2), true)) {
            Thread mirror = new Thread(() -> new Mirror(() -> impatient, Throttle.YIELDING, new Quiet() {
                        @Override
                        public boolean onCaughtUp(long address) {
                            reached.set(address);
                            return true;
                        }

                        @Override
                        public boolean onUnavailable(UnavailableException failure) {
                            missed.countDown();
                            return true;
                        }
                    })
                    .run(path("mirror")));
            mirror.start();
            try {
                append("s", "before");
                eventually("it has the first", () -> reached.get() == 1);
                assertThat(fails(1, "mirror", "promote", "--data", path("mirror")))
                        .contains("locked");
                stop();
                missed.await();
                start(builder -> builder.listen(address));
                append("s", "after");
                eventually("it has the second", () -> reached.get() == 2);
            } finally {
                mirror.interrupt();
                mirror.join();
            }
        }
        assertThat(promoted(path("mirror"))).isEqualTo(contents(log));
    }

    @Test
    void isNoStoreUntilPromotedAndNoMirrorAfterwards() {
        append("s", "one");
        mirrorOnce();
        Path mirror = path("mirror");

        assertThatThrownBy(() -> Plait.connect("file:" + mirror))
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("--listen");
        assertThat(fails(2, "mirror", "--url", server.url(), "--data", mirror, "--tls", "x"))
                .contains("add --listen");
        assertThat(succeeds("fsck", mirror)).contains("intact", "mirror, through address 1");
        assertThat(fails(1, "mirror", "--url", "mem:", "--data", mirror, "--once"))
                .contains("is a mirror of store");
        assertThat(fails(1, "mirror", "--url", server.url(), "--data", path("data"), "--once"))
                .contains("never overwritten");
        assertThat(fails(1, "mirror", "promote", "--data", path("absent"))).contains("not a mirror");
        assertThat(path("absent")).doesNotExist();
        append("s", "two");
        mirrorOnce();

        assertThat(succeeds("mirror", "promote", "--data", mirror))
                .contains("through address 2")
                .doesNotContain(log.status(log.deadline()).await().cluster().toString());
        assertThat(fails(1, "mirror", "--url", server.url(), "--data", mirror, "--once"))
                .contains("never overwritten");
        assertThat(fails(1, "mirror", "promote", "--data", mirror)).contains("promoted already");
        try (Plait promoted = Plait.connect("file:" + mirror)) {
            assertThat(promoted.log().append("s", new byte[1])).isEqualTo(3);
        }
    }

    @Test
    void aDifferenceThatIsDamagedOrLeavesAHoleSpoilsNothing() throws IOException {
        append("s", "one");
        mirrorOnce();
        List<String> mirrored = contents(log);
        Path full = backUp("full");
        fill("s", 6);
        Path second = backUp("second", "--since", full);
        append("s", "last");
        Path pending = path("mirror").resolve("plait.mirror.pending");

        Files.copy(backUp("third", "--since", second), pending);
        assertThat(fails(1, "mirror", "promote", "--data", path("mirror")))
                .contains("the mirror ends at 1", "Delete it");
        byte[] damaged = Files.readAllBytes(second);
        damaged[damaged.length - 100] ^= 1;
        Files.write(pending, damaged);
        assertThat(fails(1, "mirror", "promote", "--data", path("mirror"))).contains("damaged", "Delete it");
        assertThat(fails(1, "fsck", path("mirror"))).contains("is damaged", "Mirror to a new directory");
        Files.delete(pending);
        assertThat(promoted(path("mirror"))).isEqualTo(mirrored);
    }
}
