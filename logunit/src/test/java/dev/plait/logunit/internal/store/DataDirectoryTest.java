package dev.plait.logunit.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataDirectoryTest {
    private static final byte[] OLD = "o".repeat(2000).getBytes(UTF_8);
    private static final byte[] NEW = "n".repeat(3000).getBytes(UTF_8);

    private final Random random = new Random(1);
    private SimulatedDisk disk = new SimulatedDisk(1);

    private DataDirectory open() {
        return DataDirectory.open(disk, random);
    }

    private void untilStopped(Runnable work) {
        try {
            work.run();
        } catch (StoreException e) {
            assertThat(disk.stopped()).as("%s", e).isTrue();
        }
    }

    @Test
    void identityAndLayoutOutliveACrash() {
        DataDirectory first = open();
        assertThat(first.layoutCell().read()).isNull();
        first.layoutCell().write(OLD);
        disk.crash();
        DataDirectory second = open();

        assertThat(second.incarnation()).isEqualTo(first.incarnation());
        assertThat(second.layoutCell().read()).isEqualTo(OLD);
    }

    @Test
    void creationSurvivesACrashAtEveryStep() {
        for (int seed = 0; seed < 400; seed++) {
            disk = new SimulatedDisk(seed);
            disk.stopAfter(seed % 50);
            untilStopped(() -> new Rig(disk, Rig.TINY));
            assertThat(seed % 50 < 49 || !disk.stopped())
                    .as("the steps cover all of creation")
                    .isTrue();
            disk.crash();
            Rig rig = new Rig(disk, Rig.TINY);
            rig.write(Rig.data("s", "x"));
            assertThat(rig.texts("s")).containsExactly("x");
        }
    }

    @Test
    void cellHoldsTheOldOrTheNewValueAfterCrashesInAWriteAndInTheNextOpen() {
        for (int seed = 0; seed < 600; seed++) {
            disk = new SimulatedDisk(seed);
            DurableCell cell = open().layoutCell();
            cell.write(OLD);
            disk.stopAfter(random.nextInt(5));
            untilStopped(() -> cell.write(NEW));
            boolean written = !disk.stopped();
            disk.kill();
            disk.stopAfter(random.nextInt(5));
            untilStopped(this::open);
            disk.crash();
            assertThat(open().layoutCell().read()).isIn(NEW, written ? NEW : OLD);
        }
    }

    @Test
    void oneFlippedBitInAnyFileChangesNothing() {
        DataDirectory directory = open();
        directory.layoutCell().write(OLD);
        directory.layoutCell().write(new byte[] {1, 2, 3});
        int formatDigit = disk.indexOf("plait.id", "1\n".getBytes(UTF_8));
        for (String name : disk.list()) {
            for (int at = 0; at < Math.min(150, disk.contents(name).length); at++) {
                disk.crash();
                // A higher digit cannot be told from a newer format.
                disk.flipBit(name, at, at == formatDigit ? 0 : at % 8);
                DataDirectory again = open();
                assertThat(again.incarnation()).isEqualTo(directory.incarnation());
                assertThat(again.layoutCell().read()).containsExactly(1, 2, 3);
            }
        }
    }

    @Test
    void cellGrowsAndIsWrittenOnAFullDisk() {
        DurableCell cell = open().layoutCell();
        cell.write(new byte[100_000]);
        disk.setFull(true);
        cell.write(new byte[125_000]);
        disk.crash();
        assertThat(open().layoutCell().read()).hasSize(125_000);
    }

    @Test
    void cellNeverRetriesAFailedSync() {
        DurableCell cell = open().layoutCell();
        disk.failNextSync();
        assertThatThrownBy(() -> cell.write(OLD)).hasMessageContaining("a sync failed");
        assertThatThrownBy(() -> cell.write(OLD)).hasMessageContaining("a sync failed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plait.id", "plait.layout", "plait.manifest"})
    void losingBothCopiesIsDamageAndNotANewStore(String prefix) {
        new Rig(disk, Rig.TINY).close();
        disk.list().stream().filter(name -> name.startsWith(prefix)).forEach(name -> disk.setContents(name, null));
        assertThatThrownBy(this::open).hasMessageContainingAll("damaged", prefix, "backup");
    }

    @Test
    void foreignDirectoryIsRefusedUntouched() {
        disk.setContents("thesis.tex", OLD);
        assertThatThrownBy(this::open).hasMessageContainingAll("not a Plait data directory", "thesis.tex", "empty");
        assertThat(disk.list()).containsExactly("thesis.tex");
    }

    @Test
    void newerFormatIsRefusedUntouched() {
        disk.setContents("plait.id", "Plait data directory\nformat 2\nanything".getBytes(UTF_8));
        assertThatThrownBy(this::open).hasMessageContainingAll("format 2", "newer", "Upgrade");
        assertThat(disk.list()).containsExactly("plait.id");
    }

    @Test
    void identityThatAnEditorSavedStillCounts() {
        UUID incarnation = open().incarnation();
        String saved = "\ufeff" + new String(disk.contents("plait.id"), UTF_8).replace("\n", "\r\n");
        disk.setContents("plait.id", saved.getBytes(UTF_8));
        disk.setContents("plait.id.copy", null);
        open();
        disk.setContents("plait.id.copy", null);
        assertThat(open().incarnation()).isEqualTo(incarnation);
    }
}
