package dev.plait.logunit.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.MemoryDisk;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The journal's parsers either succeed or throw {@link MalformedException}, and never show what was not written. */
class JournalFuzzTest {
    private final Segment segment = new Segment(42, 1, 1);

    private static final class Seen implements SegmentScanner.Visitor {
        final List<String> records = new ArrayList<>();

        @Override
        public void onMark(long mark) {}

        @Override
        public void onEntry(Entry entry, int offset, int length) {
            records.add(entry.address() + ":"
                    + entry.parts().stream()
                            .map(p -> new String(p.payload(), UTF_8))
                            .toList());
        }

        @Override
        public void onBounds(String stream, StreamBounds bounds) {
            records.add(stream + bounds);
        }
    }

    /** The input gets valid checksums, or the fuzzer would never get past them. */
    @FuzzTest(maxDuration = "20s")
    void record(byte[] input) throws IOException {
        ByteWriter frame = new ByteWriter().raw(new byte[Frames.HEADER_BYTES], 0, Frames.HEADER_BYTES);
        frame.i32(0).i32(8 + input.length).raw(input, 0, input.length);
        Frames.stamp(frame.array(), frame.size(), segment.tag(), 0, 0, 0);
        DiskFile file = new MemoryDisk(Long.MAX_VALUE).openOrCreate("segment");
        file.write(0, frame.toArray());
        segment.end = frame.size();
        Seen seen = new Seen();
        try {
            SegmentScanner.scanFinished(file, segment, seen);
            assertThat(seen.records).hasSize(1);
        } catch (MalformedException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }

    /** The first byte says where in a segment of three frames the rest is written. */
    @FuzzTest(maxDuration = "20s")
    void overwrittenSegment(byte[] input) throws IOException {
        MemoryDisk disk = new MemoryDisk(Long.MAX_VALUE);
        JournalRecovery recovery = new JournalRecovery(
                disk, DataDirectory.open(disk, new Random(1)).layoutCell(), 42, new SegmentSizes(1024), null);
        Segment segment = recovery.manifest().active();
        DiskFile file = disk.open(segment.fileName());
        int offset = 0;
        for (int address = 1; address <= 3; address++) {
            FrameBuilder frame = new FrameBuilder(0);
            frame.add(new Entry(address, new Origin(1, 1, 1), 1, List.of(Part.data("s", "v".getBytes(UTF_8)))));
            Frames.stamp(frame.array(), frame.size(), segment.tag(), offset, 0, offset);
            file.write(offset, frame.array(), 0, frame.size());
            offset += frame.size();
        }
        if (input.length > 0) {
            file.write(input[0] & 0xff, input, 1, input.length - 1);
        }
        Seen seen = new Seen();
        try {
            recovery.recoverActive(seen);
            assertThat(segment.end).isEqualTo(seen.records.size() * offset / 3);
        } catch (MalformedException e) {
            assertThat(e.getMessage()).contains("had been synced");
        }
        assertThat(seen.records).isEqualTo(List.of("1:[v]", "2:[v]", "3:[v]").subList(0, seen.records.size()));
    }

    @FuzzTest(maxDuration = "20s")
    void manifest(byte[] input) {
        byte[] canonical;
        try {
            canonical = Manifest.decode(input, 42).encode();
        } catch (MalformedException e) {
            return;
        }
        assertThat(Manifest.decode(canonical, 42).encode()).isEqualTo(canonical);
    }
}
