package dev.plait.logunit.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.logunit.internal.disk.MemoryDisk;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** The index parsers either succeed or throw {@link MalformedException}. Inputs get valid checksums first. */
class IndexFuzzTest {
    private static final long TAG = 42;

    private static DiskFile threeBlocksOf(byte[] input) throws IOException {
        DiskFile file = new MemoryDisk(Long.MAX_VALUE).openOrCreate("index");
        BlockFile.Writer out = new BlockFile.Writer(file, TAG);
        for (int i = 0; i < 3; i++) {
            out.block.raw(input, 0, Math.min(input.length, BlockFile.PAYLOAD_BYTES));
            out.endBlock();
        }
        out.finish(header ->
                header.varLong(1).varLong(2).varLong(2).varLong(1).raw(input, 0, Math.min(input.length, 4000)));
        return file;
    }

    @FuzzTest(maxDuration = "20s")
    void indexFile(byte[] input) throws IOException {
        IndexFile index = new IndexFile(threeBlocksOf(input), TAG);
        try {
            for (String stream : Arrays.asList(null, "a")) {
                for (boolean backward : List.of(false, true)) {
                    assertThat(index.find(stream, 1, 100, backward, 4))
                            .hasSizeLessThanOrEqualTo(4)
                            .allMatch(posting -> posting.address() > 1 && posting.address() <= 100);
                }
            }
            index.summaries("", summary -> true);
            index.extentOf("a", 2);
            index.readOutline().mayHold(3);
        } catch (MalformedException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }

    @FuzzTest(maxDuration = "20s")
    void snapshot(byte[] input) throws IOException {
        try {
            assertThat(new StreamTable().read(threeBlocksOf(input), TAG)).isOne();
        } catch (MalformedException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }
}
