package dev.plait.block.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Pipelined requests, forks, removals and crashes against a model that keeps every version of every block. The device is so
 * small that compaction and checkpoints never stop. {@code -Dplait.seeds=N} runs more.
 */
class ModelTest {
    /** The blocks in use straddle two regions. */
    private static final int FIRST = 470;

    private static final int BLOCKS = 96;
    private static final int BYTES = BLOCKS * Blocks.SIZE;
    private static final long START = (long) FIRST * Blocks.SIZE;

    private record Version(long write, byte[] bytes) {}

    private static final class Volume {
        final byte[] bytes;
        final List<List<Version>> history = new ArrayList<>();

        /** For each block, the last write that has been acknowledged, and the last that has been flushed. */
        final long[] acknowledged = new long[BLOCKS];

        final long[] flushed = new long[BLOCKS];

        Volume(byte[] bytes) {
            this.bytes = bytes;
            for (int i = 0; i < BLOCKS; i++) {
                history.add(new ArrayList<>(List.of(new Version(0, block(bytes, i)))));
            }
        }
    }

    private final Map<Long, Volume> volumes = new TreeMap<>();
    private Rig rig;
    private Random random;
    private int unfinished;
    private long writes;
    private long lastVolume = 1;

    /** The writes that brought data, and so must be atomic. */
    private final Set<Long> atomic = new HashSet<>();

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("plait.seeds", 25));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyFlushedWriteSurvivesAndEveryBlockIsOldOrNew(long seed) {
        rig = new Rig(seed, 140);
        random = rig.world.random;
        rig.apply(new Change.Create(1, START + BYTES));
        volumes.put(1L, new Volume(new byte[BYTES]));
        for (int step = 0; step < 1200; step++) {
            long id = List.copyOf(volumes.keySet()).get(random.nextInt(volumes.size()));
            int choice = random.nextInt(400);
            if (choice < 3) {
                crash();
            } else if (choice < 9) {
                forkOrDrop(id);
            } else if (choice < 50) {
                flush();
            } else if (choice < 60) {
                rig.world.pass(random.nextInt(10) == 0 ? 3_000_000_000L : 2_000_000);
            } else {
                request(id);
            }
            rig.world.pass(random.nextInt(40_000));
            rig.world.runUntil(() -> unfinished < 24);
        }
        flush();
        rig.world.runUntil(() -> unfinished == 0);
        crash();
        assertThatAllSpaceComesBack();
        rig.close();
    }

    private void request(long id) {
        Volume volume = volumes.get(id);
        int unit = random.nextInt(4) == 0 ? 1 : Blocks.SIZE;
        int offset = random.nextInt(BYTES / unit) * unit;
        int length = Math.min(
                BYTES - offset, unit + random.nextInt((random.nextInt(8) == 0 ? 20 : 3) * Blocks.SIZE / unit) * unit);
        int choice = random.nextInt(20);
        Request.Kind kind = choice < 11
                ? Request.Kind.WRITE
                : choice < 17 ? Request.Kind.READ : choice < 19 ? Request.Kind.DISCARD : Request.Kind.FILL;
        Request request = Rig.request(kind, id, START + offset, length);
        byte[] data = kind == Request.Kind.READ
                ? Arrays.copyOfRange(volume.bytes, offset, offset + length)
                : new byte[length];
        int first = offset / Blocks.SIZE;
        int end = (int) Blocks.covering(offset + length);
        long write = ++writes;
        if (kind == Request.Kind.WRITE) {
            new SplittableRandom(random.nextLong()).nextBytes(data);
            request.data = Unpooled.wrappedBuffer(data);
            atomic.add(write);
        }
        if (kind.changes) {
            System.arraycopy(data, 0, volume.bytes, offset, length);
            IntStream.range(first, end)
                    .forEach(i -> volume.history.get(i).add(new Version(write, block(volume.bytes, i))));
        }
        unfinished++;
        request.done = status -> {
            unfinished--;
            assertThat(status).isEqualTo(Status.OK);
            if (kind.changes) {
                Arrays.fill(volume.acknowledged, first, end, write);
            } else {
                assertThat(Arrays.mismatch(ByteBufUtil.getBytes(request.result), data))
                        .isEqualTo(-1);
                request.result.release();
            }
        };
        rig.family.submit(request);
    }

    private void flush() {
        Map<Volume, long[]> covered = new LinkedHashMap<>();
        volumes.values().forEach(volume -> covered.put(volume, volume.acknowledged.clone()));
        unfinished++;
        rig.family.flush(status -> {
            unfinished--;
            assertThat(status).isEqualTo(Status.OK);
            covered.forEach(
                    (volume, numbers) -> Arrays.setAll(volume.flushed, i -> Math.max(volume.flushed[i], numbers[i])));
        });
    }

    private void forkOrDrop(long id) {
        rig.world.runUntil(() -> unfinished == 0);
        if (volumes.size() == 4 || (volumes.size() > 1 && random.nextInt(3) == 0)) {
            rig.apply(new Change.Drop(id));
            volumes.remove(id);
        } else {
            rig.apply(new Change.Fork(id, ++lastVolume));
            volumes.put(lastVolume, new Volume(volumes.get(id).bytes.clone()));
        }
    }

    private void crash() {
        if (random.nextInt(3) == 0) {
            rig.world.kill();
        } else {
            rig.world.cutPower();
        }
        unfinished = 0;
        rig.open();
        volumes.replaceAll((id, volume) -> {
            byte[] found = rig.read(id, FIRST, BLOCKS);
            assertThat(found).as("the volume, read after a crash").isNotNull();
            assertOldOrNew(volume, found);
            assertMapped(id, found);
            return new Volume(found);
        });
    }

    private void assertOldOrNew(Volume volume, byte[] found) {
        long[] newest = new long[BLOCKS];
        Set<Long> landed = new HashSet<>();
        for (int i = 0; i < BLOCKS; i++) {
            byte[] block = block(found, i);
            List<Long> matches = volume.history.get(i).stream()
                    .filter(version -> Arrays.equals(version.bytes, block))
                    .map(Version::write)
                    .toList();
            assertThat(matches).as("the versions that block " + i + " equals").isNotEmpty();
            newest[i] = matches.get(matches.size() - 1);
            assertThat(newest[i]).as("the write that block " + i + " has").isGreaterThanOrEqualTo(volume.flushed[i]);
            if (matches.size() == 1 && atomic.contains(newest[i])) {
                landed.add(newest[i]);
            }
        }
        for (int i = 0; i < BLOCKS; i++) {
            for (Version version : volume.history.get(i)) {
                if (landed.contains(version.write)) {
                    assertThat(newest[i])
                            .as("block " + i + " of a write that is there in part")
                            .isGreaterThanOrEqualTo(version.write);
                }
            }
        }
    }

    private void assertMapped(long id, byte[] bytes) {
        Request map = Rig.request(Request.Kind.MAP, id, START, BYTES);
        assertThat(rig.run(map)).isEqualTo(Status.OK);
        int at = 0;
        while (map.result.isReadable()) {
            int length = map.result.readInt();
            if (map.result.readInt() == 0) {
                assertThat(Arrays.mismatch(bytes, at, at + length, new byte[length], 0, length))
                        .isEqualTo(-1);
            }
            at += length;
        }
        assertThat(at).isEqualTo(BYTES);
    }

    private void assertThatAllSpaceComesBack() {
        List<Long> ids = List.copyOf(volumes.keySet());
        ids.stream().skip(1).forEach(id -> rig.apply(new Change.Drop(id)));
        assertThat(rig.run(Rig.request(Request.Kind.DISCARD, ids.get(0), 0, START + BYTES)))
                .isEqualTo(Status.OK);
        rig.world.pass(20_000_000_000L);
        assertThat(rig.family.liveBlocks()).isZero();
        // The rest is the roots and the journal.
        assertThat(rig.pool.freeExtents()).isGreaterThan(122);
    }

    private static byte[] block(byte[] bytes, int index) {
        return Arrays.copyOfRange(bytes, index * Blocks.SIZE, (index + 1) * Blocks.SIZE);
    }
}
