package dev.plait.logunit.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.seam.SimulatedLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random appends, trims, commits, epoch changes, faults and restarts on tiny segments, against a model. The rare streams outlive the others, so segments are compacted throughout. */
class RandomHistoryTest {
    @Property(tries = 200, seed = "20261225", shrinking = ShrinkingMode.OFF)
    void storeAgreesWithTheModel(@ForAll long seed) {
        new History(seed).run(400);
    }

    private static final class History {
        private static final List<String> STREAMS = List.of("a", "", "a/b", "\u0000é\ud83d\ude00", "rare".repeat(20));

        private final Random random;
        private final SimulatedDisk disk;
        private final StoreOptions options;
        private final StoreModel model = new StoreModel();
        private final TreeSet<Long> unsynced = new TreeSet<>();

        /** Without sync, a power loss may take these. */
        private final TreeSet<Long> undurable = new TreeSet<>();

        /** Dropped since the last seal, so a restart may bring them back as held. */
        private final Set<String> dropped = new HashSet<>();

        private final List<long[]> epochEnds = new ArrayList<>();
        private Rig rig;
        private long epoch = 1;

        private long highestMark;
        private long lastMillis;
        private long sequence;
        private long callbacksGiven;
        private long callbacksRun;
        private int openReads;
        private boolean syncMayFail;

        History(long seed) {
            random = new Random(seed);
            disk = new SimulatedDisk(seed);
            options = StoreOptions.builder()
                    .sync(random.nextInt(4) > 0)
                    .segmentBytes(2048 << random.nextInt(4))
                    .cacheBytes(random.nextInt(3) * 3000L)
                    .build();
        }

        void run(int steps) {
            reopen();
            for (int i = 0; i < steps; i++) {
                step();
                if (rig.failure != null || disk.stopped()) {
                    assertThat(syncMayFail || disk.stopped())
                            .as("%s", rig.failure)
                            .isTrue();
                    crash();
                }
            }
            disk.crash();
            reopen();
        }

        private void step() {
            int choice = random.nextInt(200);
            if (choice < 70) {
                append();
            } else if (choice < 105) {
                commit();
            } else if (choice < 130) {
                read();
            } else if (choice < 175) {
                int[] tasks = {random.nextInt(12)};
                rig.loop.runUntil(() -> tasks[0]-- == 0, Duration.ofMillis(1));
            } else if (choice < 182) {
                rig.loop.advance(Duration.ofMillis(random.nextInt(600)));
            } else if (choice < 186) {
                changeEpoch();
            } else if (choice < 189) {
                crash();
            } else if (choice < 191) {
                close();
            } else if (choice < 193) {
                disk.stopAfter(random.nextInt(30));
            } else if (choice < 194) {
                disk.failNextSync();
                syncMayFail = true;
            } else if (choice < 198) {
                disk.setFull(random.nextInt(3) == 0);
            } else {
                damageAnIndex();
            }
        }

        private void append() {
            TreeMap<Long, Entry> batch = new TreeMap<>();
            for (int i = random.nextInt(3); i >= 0; i--) {
                long top = Math.max(highestMark, model.entries.isEmpty() ? 0 : model.entries.lastKey());
                long address = top + 1 + batch.size() + (random.nextInt(5) == 0 ? random.nextInt(9) - 5 : 0);
                if (address > highestMark && !model.entries.containsKey(address)) {
                    batch.put(address, new Entry(address, new Origin(epoch, 1, ++sequence), sequence, parts(address)));
                }
            }
            List<Entry> entries = new ArrayList<>(batch.values());
            long cost = entries.stream()
                    .mapToLong(e -> rig.store.costOf(EntryCodec.maxBytes(e.parts())))
                    .sum();
            boolean trims = entries.stream().flatMap(e -> e.parts().stream()).allMatch(p -> p.kind() == Part.Kind.TRIM);
            if (rig.store.roomBytes(trims) < cost) {
                rig.store.wantRoom(cost);
                return;
            }
            model.entries.putAll(batch);
            unsynced.addAll(batch.keySet());
            undurable.addAll(batch.keySet());
            rig.store.append(entries, inOrder(() -> {
                for (Entry entry : entries) {
                    if (entry.equals(model.entries.get(entry.address()))) {
                        unsynced.remove(entry.address());
                        if (options.sync()) {
                            undurable.remove(entry.address());
                            lastMillis = Math.max(lastMillis, entry.commitMillis());
                        }
                    }
                }
            }));
        }

        private Runnable inOrder(Runnable callback) {
            long turn = callbacksGiven++;
            return () -> {
                assertThat(callbacksRun++).isEqualTo(turn);
                callback.run();
            };
        }

        private List<Part> parts(long address) {
            Map<String, Part> parts = new LinkedHashMap<>();
            for (int i = random.nextInt(4) / 3; i >= 0; i--) {
                String stream = stream();
                byte[] payload = new byte[random.nextInt(40) == 0 ? random.nextInt(6000) : random.nextInt(300)];
                random.nextBytes(payload);
                parts.put(
                        stream,
                        random.nextInt(STREAMS.indexOf(stream) < 3 ? 4 : 12) == 0
                                ? Part.trim(stream, address + 2 - random.nextInt(12))
                                : Part.data(stream, payload));
            }
            return List.copyOf(parts.values());
        }

        private String stream() {
            return STREAMS.get(random.nextInt(random.nextInt(8) == 0 ? STREAMS.size() : 3));
        }

        private void commit() {
            long top = model.entries.isEmpty() ? 0 : model.entries.lastKey() + 1;
            long mark = Math.min(top - random.nextInt(3), unsynced.isEmpty() ? top : unsynced.first() - 1);
            rig.store.commit(mark);
            highestMark = Math.max(highestMark, mark);
        }

        private void changeEpoch() {
            long old = epoch++;
            List<Entry> covered = List.copyOf(model.entries.values());
            List<String> settled = List.copyOf(dropped);
            rig.store.sync(inOrder(() -> {
                settled.forEach(dropped::remove);
                covered.stream()
                        .filter(entry -> entry.equals(model.entries.get(entry.address())))
                        .forEach(entry -> undurable.remove(entry.address()));
            }));
            long end = highestMark + random.nextInt(4);
            epochEnds.add(new long[] {old, end});
            rig.store.endEpoch(old, end);
            model.entries.tailMap(end, false).values().forEach(entry -> dropped.add(StoreModel.show(entry)));
            model.entries.tailMap(end, false).clear();
            unsynced.tailSet(end, false).clear();
            undurable.tailSet(end, false).clear();
        }

        /** The answer is checked when it comes, so reads overlap with recycling. */
        private void read() {
            long mark = rig.store.mark();
            long after = Math.max(0, mark - random.nextInt(random.nextBoolean() ? 8 : 80));
            long through = random.nextBoolean() ? StreamRange.LATEST : Math.min(mark, after + random.nextInt(30));
            StreamRange range = new StreamRange(stream(), after, through, random.nextBoolean(), 1 + random.nextInt(20));
            Rig.Answer<StreamPage> page = new Rig.Answer<>();
            rig.store.read(range, page);
            whenAnswered(page, () -> model.check(range, mark, page));
            if (after > 0) {
                Rig.Answer<Entry> entry = new Rig.Answer<>();
                rig.store.read(after, entry);
                whenAnswered(entry, () -> model.check(after, mark, rig.store.mark(), entry));
            }
        }

        private void whenAnswered(Rig.Answer<?> answer, Runnable check) {
            if (answer.answers == 0) {
                openReads++;
                rig.loop.schedule(100_000, () -> {
                    openReads--;
                    whenAnswered(answer, check);
                });
            } else if (!disk.stopped()) {
                check.run();
            }
        }

        private void damageAnIndex() {
            List<String> files = disk.list().stream()
                    .filter(name -> name.startsWith("index-") && !name.endsWith(".tmp"))
                    .toList();
            if (!files.isEmpty()) {
                String name = files.get(random.nextInt(files.size()));
                if (random.nextBoolean()) {
                    disk.setContents(name, null);
                } else {
                    disk.flipBit(name, random.nextInt(2) * 4096L + random.nextInt(40), random.nextInt(8));
                }
            }
        }

        private void close() {
            long mark = rig.store.mark();
            rig.close();
            rig.await(() -> openReads == 0);
            boolean clean = rig.failure == null && !disk.stopped();
            if (clean) {
                assertThat(disk.openFiles()).as("only the cells stay open").isEqualTo(4);
                undurable.clear();
                dropped.clear();
            }
            disk.crash();
            reopen();
            assertThat(!clean || rig.store.mark() == mark).isTrue();
        }

        private void crash() {
            if (random.nextBoolean()) {
                disk.crash();
            } else {
                disk.kill();
            }
            reopen();
        }

        private void reopen() {
            while (true) {
                boolean interrupted = random.nextInt(5) == 0;
                disk.stopAfter(interrupted ? random.nextInt(50) : Long.MAX_VALUE);
                try {
                    SimulatedLoop loop = new SimulatedLoop();
                    rig = new Rig(disk, options, loop, new StoreThreads(slow(loop), slow(loop), slow(loop)));
                    disk.stopAfter(Long.MAX_VALUE);
                    verify();
                    return;
                } catch (StoreException e) {
                    if (!disk.stopped() && !(syncMayFail && e.getMessage().contains("a sync failed"))) {
                        throw e;
                    }
                    if (random.nextBoolean()) {
                        disk.crash();
                    } else {
                        disk.kill();
                    }
                }
            }
        }

        /** A serial executor whose tasks take their time, so that the three interleave in many ways. */
        private Executor slow(SimulatedLoop loop) {
            long[] due = {0};
            return task -> {
                due[0] = Math.max(due[0], loop.nanos()) + random.nextInt(300_000);
                loop.schedule(due[0] - loop.nanos(), task);
            };
        }

        private void verify() {
            JournalStore store = rig.store;
            callbacksRun = callbacksGiven;
            openReads = 0;
            assertThat(store.mark()).isLessThanOrEqualTo(highestMark);

            assertThat(store.lastCommitMillis()).isGreaterThanOrEqualTo(lastMillis);
            Set<String> held = store.held().stream().map(StoreModel::show).collect(Collectors.toSet());
            Set<String> expected = new HashSet<>(dropped);
            for (Entry entry :
                    List.copyOf(model.entries.tailMap(store.mark(), false).values())) {
                expected.add(StoreModel.show(entry));
                if (!held.contains(StoreModel.show(entry))) {
                    assertThat(undurable).as("addresses that may be lost").contains(entry.address());
                    model.entries.remove(entry.address());
                }
            }
            assertThat(expected).containsAll(held);
            epochEnds.forEach(end -> store.endEpoch(end[0], end[1]));
            assertThat(store.held())
                    .hasSize(model.entries.tailMap(store.mark(), false).size());
            unsynced.clear();
            undurable.clear();
            for (String stream : STREAMS) {
                StreamBounds bounds = model.bounds(stream, store.mark());
                assertThat(rig.bounds(stream)).isEqualTo(bounds);
                StreamRange all = StreamRange.forward(stream, bounds.trimmedThrough(), StreamRange.LATEST);
                model.check(all, store.mark(), rig.read(all));
                if (rig.failure != null) {
                    throw rig.failure;
                }
            }
            Rig.Answer<Scan> scan = rig.ask(answer -> store.scan(Shards.ALL, 0, store.mark(), answer));
            if (rig.failure != null) {
                throw rig.failure;
            }
            model.check(scan.result, store.mark());
            model.check(store.slices(), store.mark());
        }
    }
}
