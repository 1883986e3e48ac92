package dev.plait.block.internal.store;

import static dev.plait.block.internal.store.Rig.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import dev.plait.codec.internal.io.Ring.Operation;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FaultsTest {
    private final Rig rig = new Rig(1, 400);

    @BeforeEach
    void create() {
        rig.apply(new Change.Create(1, 16L << 40));
    }

    private long locationOf(byte[] block) {
        return rig.world.visible.entrySet().stream()
                .filter(entry -> Arrays.equals(entry.getValue(), block))
                .findFirst()
                .orElseThrow()
                .getKey();
    }

    private void flipABit(long location) {
        byte[] block = rig.world.visible.get(location).clone();
        block[20] ^= 1;
        rig.world.visible.put(location, block);
    }

    @Test
    void aDamagedOrMisplacedBlockIsAnErrorEvenAfterCompactionAndAWriteMendsIt() {
        for (int block = 0; block < 16; block++) {
            rig.write(1, block, noise(block, 1));
        }
        flipABit(locationOf(noise(0, 1)));
        rig.world.visible.put(locationOf(noise(1, 1)), noise(2, 1));
        rig.run(Rig.request(Request.Kind.DISCARD, 1, 3 * Blocks.SIZE, 5 * Blocks.SIZE));
        long copies = rig.world.visible.values().stream()
                .filter(block -> Arrays.equals(block, noise(2, 1)))
                .count();
        rig.world.pass(10_000_000_000L);

        assertThat(rig.world.visible.values().stream()
                        .filter(block -> Arrays.equals(block, noise(2, 1)))
                        .count())
                .isEqualTo(2 * copies);
        assertThat(rig.read(1, 0, 1)).isNull();
        assertThat(rig.read(1, 1, 1)).isNull();
        assertThat(rig.read(1, 2, 1)).isEqualTo(noise(2, 1));
        assertThat(rig.write(1, 0, new byte[100]))
                .as("a part of a damaged block")
                .isEqualTo(Status.IO);
        assertThat(rig.write(1, 0, noise(9, 2))).isEqualTo(Status.OK);
        assertThat(rig.read(1, 0, 2)).isEqualTo(noise(9, 2));
    }

    @Test
    void damageToAnyOneBlockOfTheDeviceNeverShowsOtherData() {
        for (int round = 0; round < 3; round++) {
            rig.write(1, 0, noise(round, 2));
            rig.flush();
        }
        Set<String> outcomes = new TreeSet<>();
        for (long location : List.copyOf(rig.world.visible.keySet())) {
            Map<Long, byte[]> sound = new HashMap<>(rig.world.visible);
            flipABit(location);
            rig.world.kill();
            try {
                rig.open();
                byte[] found = rig.read(1, 0, 2);
                outcomes.add(found == null ? "error" : Arrays.equals(found, noise(2, 2)) ? "right" : "wrong");
            } catch (PlaitException e) {
                assertThat(e).hasMessageContaining("journal is damaged");
                outcomes.add("refused");
            }
            rig.world.visible.putAll(sound);
        }
        assertThat(outcomes).containsExactly("error", "refused", "right");
    }

    @Test
    void aFullDeviceRefusesWritesAndRecoversAfterScatteredDiscards() {
        int written = 0;
        while (rig.write(1, written, noise(written, 1)) == Status.OK) {
            written++;
        }
        assertThat(written).isBetween(2800, 3200);
        assertThat(rig.write(1, 0, noise(0, 1))).isEqualTo(Status.NO_SPACE);
        assertThat(rig.flush()).isEqualTo(Status.OK);
        rig.restart();
        for (long block = 0; block < written; block += 2) {
            assertThat(rig.run(Rig.request(Request.Kind.DISCARD, 1, block * Blocks.SIZE, Blocks.SIZE)))
                    .isEqualTo(Status.OK);
        }
        for (int i = 0; i < written * 2 / 5; i++) {
            assertThat(rig.write(1, 1_000_000 + i, noise(i, 1))).isEqualTo(Status.OK);
        }
        rig.flush();
        rig.restart();
        for (int block = 1; block < written; block += 2) {
            assertThat(Arrays.equals(rig.read(1, block, 1), noise(block, 1))).isTrue();
        }
    }

    @Test
    void aCheckpointOfManyRegionsSurvivesACrashAtAnyCommit() {
        for (int region = 0; region < 20; region++) {
            rig.write(1, region * 512L, noise(region, 100));
        }
        for (int round = 0; round < 150; round++) {
            assertThat(rig.write(1, round % 20 * 512L + 200, noise(round, 1))).isEqualTo(Status.OK);
            rig.flush();
            if (round % 7 == 0) {
                rig.restart();
                assertThat(rig.family.liveBlocks()).isEqualTo(2000 + Math.min(20, round + 1));
            }
        }
        assertThat(rig.read(1, 19 * 512L, 100)).isEqualTo(noise(19, 100));
    }

    @Test
    void aFullFileSystemBeneathFailsAFlushThatCanBeRepeated() {
        rig.write(1, 0, noise(1, 1));
        rig.world.isFull = true;
        assertThat(rig.write(1, 1, noise(2, 1))).isEqualTo(Status.NO_SPACE);
        assertThat(rig.flush()).isEqualTo(Status.NO_SPACE);
        rig.world.isFull = false;
        assertThat(rig.flush()).isEqualTo(Status.OK);
        rig.restart();
        assertThat(rig.read(1, 0, 1)).isEqualTo(noise(1, 1));
    }

    @Test
    void aFailedSyncIsNeverTriedAgain() {
        rig.write(1, 0, noise(1, 1));
        rig.world.failsSyncs = true;
        assertThat(rig.flush()).isEqualTo(Status.IO);
        rig.world.failsSyncs = false;
        assertThat(rig.flush()).isEqualTo(Status.IO);
        assertThat(rig.write(1, 0, noise(1, 1))).isEqualTo(Status.IO);
    }

    @Test
    void aSyncThatFailsWhileAnotherFamilyIsErasedFailsTheNextFlush() {
        DeviceMedium other = rig.pool.open(2, rig.world, rig.world);
        rig.write(1, 0, noise(1, 1));
        rig.world.failsSyncs = true;
        assertThatThrownBy(() -> other.erase(List.of())).isInstanceOf(PlaitException.class);
        rig.world.failsSyncs = false;
        assertThat(rig.flush()).isEqualTo(Status.IO);
    }

    @Test
    void aFlushWaitsForAnotherLoopsSyncWhichMayHaveBeenToldOfItsLostWrite() {
        List<Consumer<Status>> otherSyncs = new ArrayList<>();
        DeviceMedium other = rig.pool.open(2, rig.world, (operation, block, count, buffer, done) -> {
            if (operation == Operation.SYNC) {
                otherSyncs.add(done);
            } else {
                rig.world.submit(operation, block, count, buffer, done);
            }
        });
        other.commit(Unpooled.wrappedBuffer(new byte[1]), false, false, status -> {});
        rig.write(1, 0, noise(1, 1));
        List<Status> flushed = new ArrayList<>();
        rig.family.flush(flushed::add);
        rig.world.pass(100_000_000);
        otherSyncs.get(0).accept(Status.IO);
        rig.world.pass(100_000_000);
        assertThat(flushed).containsExactly(Status.IO);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ", "MAP", "FLUSH"})
    void aFamilyThatMayHaveMovedAnswersNothing(Request.Kind kind) {
        List<Status> answers = new ArrayList<>();
        Request request = Rig.request(kind, 1, 0, Blocks.SIZE);
        request.done = answers::add;
        rig.family.hold(() -> {});
        rig.family.submit(request);
        rig.world.pass(100_000_000);
        assertThat(answers).isEmpty();
        rig.family.stay();
        rig.world.pass(100_000_000);
        assertThat(answers).containsExactly(Status.OK);
        request.result.release();
    }

    @Test
    void zeroesThatTakeSpaceHaveALimit() {
        assertThat(new Request(Request.Kind.FILL, 0, (1L << 32) - 1).isWellFormed())
                .isTrue();
        assertThat(new Request(Request.Kind.FILL, 0, 1L << 32).isWellFormed()).isFalse();
    }

    @Test
    void whatAShrinkCutOffIsZeroAfterGrowing() {
        rig.write(1, 0, noise(1, 4));
        rig.apply(new Change.Fork(1, 2));
        rig.apply(new Change.Resize(1, 2 * Blocks.SIZE));
        assertThat(rig.write(1, 2, noise(1, 1))).isEqualTo(Status.OUT_OF_RANGE);
        rig.apply(new Change.Resize(1, 1 << 20));
        rig.restart();
        assertThat(rig.read(1, 0, 4)).isEqualTo(Arrays.copyOf(noise(1, 2), 4 * Blocks.SIZE));
        assertThat(rig.read(2, 0, 4)).isEqualTo(noise(1, 4));
    }

    @Test
    void theMapOutgrowsItsFirstShelves() {
        try (SlotTable table = new SlotTable()) {
            List<Region> regions = Stream.generate(table::newRegion).limit(100).toList();
            for (int index = 0; index < Region.BLOCKS; index++) {
                for (Region region : regions) {
                    table.put(region, index, new Slot(region.firstKey + index, 1, 2, 3));
                }
            }
            for (Region region : regions) {
                assertThat(IntStream.range(0, Region.BLOCKS))
                        .allMatch(index -> table.get(region, index).equals(new Slot(region.firstKey + index, 1, 2, 3)));
            }
        }
    }
}
