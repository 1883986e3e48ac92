package dev.plait.logunit.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.local.Slices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** What a store must hold, kept in the plainest way. */
final class StoreModel {
    /** Every entry that was appended and is not known to be lost or void. */
    final NavigableMap<Long, Entry> entries = new TreeMap<>();

    StreamBounds bounds(String stream, long mark) {
        long trim = 0;
        long tail = 0;
        for (Entry entry : entries.headMap(mark, true).values()) {
            for (Part part : entry.parts()) {
                if (part.stream().equals(stream) && part.kind() == Part.Kind.TRIM) {
                    trim = Math.max(trim, Math.min(part.trimThrough(), entry.address()));
                } else if (part.stream().equals(stream)) {
                    tail = entry.address();
                }
            }
        }
        return new StreamBounds(trim, tail);
    }

    void check(StreamRange range, long mark, Rig.Answer<StreamPage> answer) {
        assertThat(answer.failure).isNull();
        long trim = bounds(range.stream(), mark).trimmedThrough();
        long through = Math.min(range.through(), mark);
        List<String> expected = new ArrayList<>();
        for (Entry entry : entries.values()) {
            for (Part part : entry.parts()) {
                if (part.kind() == Part.Kind.DATA
                        && part.stream().equals(range.stream())
                        && entry.address() > Math.max(trim, range.after())
                        && entry.address() <= through) {
                    expected.add(show(
                            new StreamEntry(entry.address(), entry.origin(), entry.commitMillis(), part.payload())));
                }
            }
        }
        if (range.backward()) {
            Collections.reverse(expected);
        }
        if (range.after() < trim && (!range.backward() || expected.isEmpty())) {
            assertThat(answer.trimmedThrough).as("%s", range).isEqualTo(trim);
            return;
        }
        assertThat(answer.result.entries().stream().map(StoreModel::show))
                .as("%s", range)
                .containsExactlyElementsOf(expected.subList(0, Math.min(expected.size(), range.maxEntries())));
        assertThat(answer.result.more()).isEqualTo(expected.size() > range.maxEntries() || range.after() < trim);
        assertThat(answer.result.through()).isEqualTo(through);
    }

    void check(long address, long markBefore, long markAfter, Rig.Answer<Entry> answer) {
        assertThat(answer.failure).isNull();
        Entry entry = entries.get(address);
        if (answer.result != null) {
            assertThat(LongStream.rangeClosed(markBefore, markAfter).mapToObj(mark -> show(visible(entry, mark))))
                    .contains(show(answer.result));
            assertThat(isNeeded(entry, markBefore) || entry.parts().stream().allMatch(StoreModel::isTrim))
                    .isTrue();
        } else if (entry != null) {
            assertThat(isNeeded(entry, markAfter))
                    .as("entry %d is needed", address)
                    .isFalse();
        }
    }

    private Entry visible(Entry entry, long mark) {
        List<Part> parts = entry.parts().stream()
                .filter(part -> isTrim(part) || bounds(part.stream(), mark).trimmedThrough() < entry.address())
                .toList();
        return new Entry(entry.address(), entry.origin(), entry.commitMillis(), parts);
    }

    /** Every untrimmed entry is there once, with all its names and its untrimmed payloads. */
    void check(Scan scan, long mark) {
        assertThat(scan.damaged()).isEmpty();
        assertThat(scan.entries().stream()
                        .filter(entry -> isNeeded(entry, mark))
                        .map(entry -> namesOf(entry) + show(visible(entry, mark))))
                .containsExactlyElementsOf(entries.headMap(scan.through(), true).values().stream()
                        .filter(entry -> isNeeded(entry, mark))
                        .map(entry -> namesOf(entry) + show(visible(entry, mark)))
                        .toList());
    }

    private static List<String> namesOf(Entry entry) {
        return entry.parts().stream().map(Part::stream).toList();
    }

    void check(Slices slices, long mark) {
        for (Entry entry : entries.headMap(mark, true).values()) {
            for (Part part : visible(entry, mark).parts()) {
                byte[] slice = slices.read(part.stream(), entry.address(), 0, part.payload().length);
                assertThat(isTrim(part) || slice == null || Arrays.equals(slice, part.payload()))
                        .as("slice of %d", entry.address())
                        .isTrue();
            }
        }
    }

    private boolean isNeeded(Entry entry, long mark) {
        return entry.parts().stream()
                .anyMatch(part -> !isTrim(part) && bounds(part.stream(), mark).trimmedThrough() < entry.address());
    }

    private static boolean isTrim(Part part) {
        return part.kind() == Part.Kind.TRIM;
    }

    private static String show(StreamEntry entry) {
        return entry.address() + " " + entry.origin() + " " + entry.commitMillis() + " "
                + Arrays.hashCode(entry.payload());
    }

    static String show(Entry entry) {
        ByteWriter out = new ByteWriter();
        EntryCodec.write(out, entry);
        return entry.address() + " " + entry.origin() + " " + Arrays.hashCode(out.toArray());
    }
}
