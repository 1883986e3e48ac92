package dev.plait.logunit.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.MemoryDisk;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class IndexFileTest {
    @Property(tries = 30, seed = "7", shrinking = ShrinkingMode.OFF)
    void fileOfManyBlocksFindsWhatWasAdded(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<String> names = new ArrayList<>(List.of("", "/", "é".repeat(512), "\uffff", "\ud83d\ude00"));
        IntStream.range(0, random.nextInt(600)).forEach(i -> names.add("s" + i));
        MemoryIndex memory = new MemoryIndex();
        Map<String, List<Posting>> expected = new HashMap<>();
        long address = random.nextBoolean() ? 0 : 1L << 60;
        for (int i = random.nextInt(20_000); i > 0; i--) {
            address += 1 + random.nextInt(3);
            Posting posting = new Posting(address, random.nextInt(1 << 30), random.nextInt(1 << 24), 0);
            String name = names.get(random.nextInt(random.nextBoolean() ? 3 : names.size()));
            int payloadBytes = random.nextInt(200);
            memory.addEntry(address, posting.offset(), posting.length());
            memory.addPart(name, Part.data(name, new byte[payloadBytes]), posting.offset() + 1);
            expected.computeIfAbsent(null, key -> new ArrayList<>()).add(posting);
            expected.computeIfAbsent(name, key -> new ArrayList<>())
                    .add(new Posting(address, posting.offset(), posting.length(), payloadBytes));
        }
        DiskFile file = new MemoryDisk(Long.MAX_VALUE).openOrCreate("index");
        IndexFile.write(memory, file, 1);

        for (SegmentIndex index : List.of(memory, new IndexFile(file, 1))) {
            for (int i = 0; i < 60; i++) {
                String name = i % 5 == 0 ? null : names.get(random.nextInt(i % 2 == 0 ? 5 : names.size()));
                long after = address - random.nextInt(50_000);
                long through = after + random.nextInt(30_000);
                boolean backward = random.nextBoolean();
                int limit = 1 + random.nextInt(2000);
                assertThat(index.find(name, after, through, backward, limit))
                        .isEqualTo(expected.getOrDefault(name, List.of()).stream()
                                .filter(posting -> posting.address() > after && posting.address() <= through)
                                .sorted(Comparator.comparingLong(p -> backward ? -p.address() : p.address()))
                                .limit(limit)
                                .toList());
            }
            for (String name : names) {
                for (Posting posting : expected.getOrDefault(name, List.of())) {
                    assertThat(index.extentOf(name, posting.address()))
                            .isEqualTo(new Extent(posting.offset() + 1, posting.payloadBytes()));
                }
                assertThat(index.extentOf(name, address + 1)).isNull();
            }
            String from = names.get(random.nextInt(names.size()));
            Map<String, Long> lastEntries = new TreeMap<>();
            index.summaries(from, summary -> {
                lastEntries.put(summary.stream(), summary.lastEntry());
                return true;
            });
            assertThat(lastEntries)
                    .isEqualTo(names.stream()
                            .filter(name -> name.compareTo(from) >= 0 && expected.containsKey(name))
                            .collect(Collectors.toMap(
                                    name -> name,
                                    name -> expected.get(name)
                                            .get(expected.get(name).size() - 1)
                                            .address())));
        }
    }

    @Test
    void outlineHasEveryStreamAndAddressAndFewOthers() throws IOException {
        MemoryIndex memory = new MemoryIndex();
        for (int i = 0; i < 10_000; i++) {
            memory.addEntry(1 + 2L * i + i / 1000 * 1_000_000L, i, 1);
            memory.addPart("s" + i, Part.data("s" + i, new byte[0]), i);
        }
        DiskFile file = new MemoryDisk(Long.MAX_VALUE).openOrCreate("index");
        IndexFile.write(memory, file, 1);
        Outline outline = new IndexFile(file, 1).readOutline();

        assertThat(IntStream.range(0, 10_000)).allMatch(i -> outline.mayHold(KeyHash.hashStream("s" + i)));
        assertThat(IntStream.range(0, 10_000)
                        .filter(i -> outline.mayHold(KeyHash.hashStream("t" + i)))
                        .count())
                .isLessThan(200);
        assertThat(Arrays.stream(memory.addresses())).allMatch(at -> outline.nearest(at - 1, at, false) != 0);
        assertThat(outline.nearest(5000, 1_000_000, false)).isZero();
        assertThat(outline.nearest(5000, 3_000_000, false)).isEqualTo(1_002_001);
        assertThat(outline.nearest(5000, 3_000_000, true)).isEqualTo(2_005_999);
    }
}
