package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.LongStream;

/**
 * What stays on the heap of a finished segment's index, so that reads can pass the segment over: the runs in which its
 * addresses lie, and a Bloom filter of its streams. A segment of copies spans a wide range, but only a few runs of it.
 * It never changes.
 *
 * <pre>
 * header = count (first last)* words word*      numbers are varints, and a word takes 8 bytes
 * block  = word*                                for those that the header has no room for
 * </pre>
 */
public final class Outline {
    private static final int MAX_RUNS = 32;
    private static final int WORDS_PER_BLOCK = 384;

    /** 18 KiB. With more than 12,000 streams in a segment, the filter lets more through than its usual 1%. */
    private static final int MAX_WORDS = 6 * WORDS_PER_BLOCK;

    private static final int BITS_PER_STREAM = 12;

    /** The first and the last address of each run, in order. */
    private final long[] edges;

    private final long[] filter;

    private Outline(long[] edges, long[] filter) {
        this.edges = edges;
        this.filter = filter;
    }

    /** Takes the addresses in order, and the hashes of the streams that have an entry. */
    static Outline of(long[] addresses, long[] streamHashes) {
        long[] filter =
                new long[(int) Math.min(MAX_WORDS, 1 + (long) streamHashes.length * BITS_PER_STREAM / Long.SIZE)];
        for (long hash : streamHashes) {
            filter[wordOf(hash, filter)] |= bitsOf(hash);
        }
        return new Outline(addresses.length == 0 ? addresses : cutAtWidestGaps(addresses), filter);
    }

    private static long[] cutAtWidestGaps(long[] addresses) {
        Queue<Integer> cuts = new PriorityQueue<>(Comparator.comparingLong(at -> addresses[at] - addresses[at - 1]));
        for (int at = 1; at < addresses.length; at++) {
            if (addresses[at] - addresses[at - 1] > 1 && cuts.add(at) && cuts.size() == MAX_RUNS) {
                cuts.remove();
            }
        }
        LongStream inner = cuts.stream().flatMapToLong(at -> LongStream.of(addresses[at - 1], addresses[at]));
        return LongStream.concat(inner, LongStream.of(addresses[0], addresses[addresses.length - 1]))
                .sorted()
                .toArray();
    }

    private static int wordOf(long hash, long[] filter) {
        return (int) (((hash >>> 32) * filter.length) >>> 32);
    }

    private static long bitsOf(long hash) {
        return (1L << hash) | (1L << (hash >>> 6)) | (1L << (hash >>> 12)) | (1L << (hash >>> 18));
    }

    public boolean mayHold(long streamHash) {
        return (filter[wordOf(streamHash, filter)] & bitsOf(streamHash)) == bitsOf(streamHash);
    }

    public int runs() {
        return edges.length / 2;
    }

    public long first(int run) {
        return edges[2 * run];
    }

    public long last(int run) {
        return edges[2 * run + 1];
    }

    /** The edge of the run that a read of {@code after < address <= through} meets first, or 0 if it meets none. */
    public long nearest(long after, long through, boolean backward) {
        for (int i = 0; i < runs(); i++) {
            int run = backward ? runs() - 1 - i : i;
            if (last(run) > after && first(run) <= through) {
                return backward ? last(run) : first(run);
            }
        }
        return 0;
    }

    void writeBlocks(BlockFile.Writer out) throws IOException {
        for (int from = WORDS_PER_BLOCK; from < filter.length; from += WORDS_PER_BLOCK) {
            writeWords(from, out.block);
            out.endBlock();
        }
    }

    void writeHeader(ByteWriter out) {
        out.varLong(runs());
        Arrays.stream(edges).forEach(out::varLong);
        writeWords(0, out.varLong(filter.length));
    }

    private void writeWords(int from, ByteWriter out) {
        Arrays.stream(filter, from, Math.min(filter.length, from + WORDS_PER_BLOCK))
                .forEach(out::i64);
    }

    static Outline read(ByteReader header, BlockFile file, int firstBlock) throws IOException {
        long[] edges = new long[2 * header.varInt(MAX_RUNS)];
        Arrays.setAll(edges, unused -> header.varLong());
        long[] filter = new long[header.varInt(MAX_WORDS)];
        if (filter.length == 0) {
            throw new MalformedException("an empty filter");
        }
        ByteReader in = header;
        for (int word = 0; word < filter.length; word++) {
            if (word > 0 && word % WORDS_PER_BLOCK == 0) {
                in = file.read(firstBlock + word / WORDS_PER_BLOCK - 1);
            }
            filter[word] = in.i64();
        }
        return new Outline(edges, filter);
    }
}
