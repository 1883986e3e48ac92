package dev.plait.logunit.internal.index;

import dev.plait.logunit.internal.disk.DiskFile;
import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamBounds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The index of a finished segment: postings sorted by key and address in a {@link BlockFile}. A lookup is a binary
 * search over the blocks, so the postings cost no heap. An {@link ExtentTable} and an {@link Outline} follow them.
 *
 * <pre>
 * header = firstAddress lastAddress groupBlocks tableBlocks outline   numbers are varints
 * block  = group*
 * group  = key trimmedThrough tail posting* 0                         a long one goes on as a new group
 * posting = addressDelta offset length payloadBytes
 * key    = "" for all entries, or "/" and a stream's name
 * </pre>
 */
public final class IndexFile implements SegmentIndex {
    private static final String ALL = "";
    private static final int MAX_POSTING_BYTES = 10 + 5 + 5 + 5;
    private static final int MAX_GROUP_HEADER_BYTES = 2 + 10 + 10;
    private static final int POSTINGS_PER_COPY = 4096;

    private record Group(String key, StreamBounds bounds, List<Posting> postings) {}

    private final BlockFile file;
    private final long firstAddress;
    private final long lastAddress;
    private final int groupBlocks;
    private final int tableBlocks;

    /** Reads the header. The caller keeps the file open for as long as it uses the index. */
    public IndexFile(DiskFile from, long tag) throws IOException {
        file = new BlockFile(from, tag);
        firstAddress = file.header().varLong();
        lastAddress = file.header().varLong();
        groupBlocks = file.header().varInt(file.blocks());
        tableBlocks = file.header().varInt(file.blocks() - groupBlocks);
    }

    /** Writes an index to which nothing more will be added, and returns its outline. */
    public static Outline write(MemoryIndex index, DiskFile to, long tag) throws IOException {
        BlockFile.Writer out = new BlockFile.Writer(to, tag);
        writeGroups(index, null, new StreamBounds(0, 0), out);
        ExtentTable table = new ExtentTable(index.parts());
        LongStream.Builder hashes = LongStream.builder();
        for (String stream : index.sortedNames()) {
            StreamSummary summary = index.summary(stream);
            writeGroups(index, stream, summary.bounds(), out);
            if (summary.lastEntry() != 0) {
                long hash = KeyHash.hashStream(stream);
                hashes.add(hash);
                index.extents(stream, (extent, address) -> table.add(ExtentTable.keyOf(hash, address), extent));
            }
        }
        int groupBlocks = out.endSection();
        int tableBlocks = table.write(out);
        Outline outline = Outline.of(index.addresses(), hashes.build().toArray());
        outline.writeBlocks(out);
        out.finish(header -> outline.writeHeader(header.varLong(index.firstAddress())
                .varLong(index.lastAddress())
                .varLong(groupBlocks)
                .varLong(tableBlocks)));
        return outline;
    }

    /** To be called once at most. */
    public Outline readOutline() throws IOException {
        return Outline.read(file.header(), file, groupBlocks + tableBlocks + 1);
    }

    @Override
    public @Nullable Extent extentOf(String stream, long address) throws IOException {
        long key = ExtentTable.keyOf(KeyHash.hashStream(stream), address);
        return tableBlocks == 0
                ? null
                : ExtentTable.find(file.payload(groupBlocks + 1 + ExtentTable.blockOf(key, tableBlocks)), key);
    }

    private static void writeGroups(
            MemoryIndex index, @Nullable String stream, StreamBounds bounds, BlockFile.Writer out) throws IOException {
        beginGroup(keyOf(stream), bounds, out);
        long previous = 0;
        List<Posting> postings;
        do {
            postings = index.find(stream, previous, Long.MAX_VALUE, false, POSTINGS_PER_COPY);
            for (Posting posting : postings) {
                if (!out.fits(MAX_POSTING_BYTES + 1)) {
                    out.block.u8(0);
                    beginGroup(keyOf(stream), bounds, out);
                    previous = 0;
                }
                out.block
                        .varLong(posting.address() - previous)
                        .varLong(posting.offset())
                        .varLong(posting.length())
                        .varLong(posting.payloadBytes());
                previous = posting.address();
            }
        } while (postings.size() == POSTINGS_PER_COPY);
        out.block.u8(0);
    }

    private static void beginGroup(String key, StreamBounds bounds, BlockFile.Writer out) throws IOException {
        if (!out.fits(ByteWriter.utf8Length(key) + MAX_GROUP_HEADER_BYTES + MAX_POSTING_BYTES + 1L)) {
            out.endBlock();
        }
        out.block.string(key).varLong(bounds.trimmedThrough()).varLong(bounds.tail());
    }

    private static String keyOf(@Nullable String stream) {
        return stream == null ? ALL : "/" + stream;
    }

    public long firstAddress() {
        return firstAddress;
    }

    public long lastAddress() {
        return lastAddress;
    }

    public long bytes() {
        return file.bytes();
    }

    @Override
    public List<Posting> find(@Nullable String stream, long after, long through, boolean backward, int limit)
            throws IOException {
        String key = keyOf(stream);
        int direction = backward ? -1 : 1;
        List<Posting> found = new ArrayList<>();
        for (int block = search(key, backward ? through : after);
                block >= 1 && block <= groupBlocks;
                block += direction) {
            for (Group group : inOrder(groups(block), backward)) {
                int order = group.key.compareTo(key) * direction;
                if (order > 0) {
                    return found;
                }
                for (Posting posting : order < 0 ? List.<Posting>of() : inOrder(group.postings, backward)) {
                    if (found.size() == limit
                            || (backward ? posting.address() <= after : posting.address() > through)) {
                        return found;
                    }
                    if (posting.address() > after && posting.address() <= through) {
                        found.add(posting);
                    }
                }
            }
        }
        return found;
    }

    private static <T> List<T> inOrder(List<T> items, boolean backward) {
        if (backward) {
            Collections.reverse(items);
        }
        return items;
    }

    @Override
    public void summaries(String from, Predicate<StreamSummary> visitor) throws IOException {
        visit(from, (summary, postings) -> visitor.test(summary));
    }

    @Override
    public void shares(BiConsumer<StreamSummary, List<Posting>> visitor) throws IOException {
        visit("", (summary, postings) -> {
            visitor.accept(summary, postings);
            return true;
        });
    }

    private void visit(String from, BiPredicate<StreamSummary, List<Posting>> visitor) throws IOException {
        String first = keyOf(from);
        for (int block = search(first, 0); block <= groupBlocks; block++) {
            for (Group group : groups(block)) {
                if (group.key.compareTo(first) < 0) {
                    continue;
                }
                List<Posting> postings = group.postings;
                long lastEntry = postings.isEmpty()
                        ? 0
                        : postings.get(postings.size() - 1).address();
                if (!visitor.test(new StreamSummary(group.key.substring(1), lastEntry, group.bounds), postings)) {
                    return;
                }
            }
        }
    }

    /** The last block that begins at or before this key and address, or else the first. */
    private int search(String key, long address) throws IOException {
        int low = 1;
        int high = groupBlocks;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            ByteReader in = file.read(middle);
            int order = readKey(in).compareTo(key);
            readBounds(in);
            if (order < 0 || (order == 0 && in.varLong() <= address)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private List<Group> groups(int block) throws IOException {
        ByteReader in = file.read(block);
        List<Group> groups = new ArrayList<>();
        while (in.remaining() > 0) {
            Group group = new Group(readKey(in), readBounds(in), new ArrayList<>());
            long address = 0;
            for (long delta = in.varLong(); delta != 0; delta = in.varLong()) {
                address += delta;
                group.postings.add(new Posting(
                        address,
                        in.varInt(Integer.MAX_VALUE),
                        in.varInt(Integer.MAX_VALUE),
                        in.varInt(Integer.MAX_VALUE)));
            }
            groups.add(group);
        }
        return groups;
    }

    private static String readKey(ByteReader in) {
        return in.string(Limits.STREAM_NAME_BYTES + 1);
    }

    private static StreamBounds readBounds(ByteReader in) {
        return new StreamBounds(in.varLong(), in.varLong());
    }
}
