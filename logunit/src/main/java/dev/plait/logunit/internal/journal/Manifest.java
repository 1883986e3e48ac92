package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.store.Holdings;
import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import java.util.List;

/**
 * The root of the journal: which files are in use, in which order, and how much of each is known to be synced. It
 * lives in a {@link dev.plait.logunit.internal.store.DurableCell}, so what it records needs no space in a segment.
 *
 * <pre>
 * manifest = version mark lastCommitMillis holdings lastGeneration workspace count segment*      numbers are varints
 * holdings = epoch trust (count (after length)*)*32
 * segment  = generation file end count (epoch end offset)*
 * </pre>
 *
 * @param lastGeneration the highest that has been given out, though perhaps to a copy that was never finished
 * @param workspace the number of the spare file that is kept for compaction, or 0
 * @param segments in the order in which they joined, but for the one being written, which is the last
 */
public record Manifest(
        long mark,
        long lastCommitMillis,
        Holdings holdings,
        long lastGeneration,
        long workspace,
        List<Segment> segments) {
    public Manifest trusted(Trust atMost) {
        return new Manifest(mark, lastCommitMillis, holdings.trusted(atMost), lastGeneration, workspace, segments);
    }

    byte[] encode() {
        ByteWriter out = new ByteWriter().u8(Frames.VERSION);
        holdings.write(out.varLong(mark).varLong(lastCommitMillis));
        return out.varLong(lastGeneration)
                .varLong(workspace)
                .list(segments, Manifest::writeSegment)
                .toArray();
    }

    private static void writeSegment(ByteWriter out, Segment segment) {
        out.varLong(segment.generation()).varLong(segment.file).varLong(segment.end);
        out.list(
                segment.drops,
                (to, drop) -> to.varLong(drop.epoch()).varLong(drop.end()).varLong(drop.offset()));
    }

    /** Throws {@link MalformedException} on anything that {@link #encode} did not write. */
    static Manifest decode(byte[] bytes, long salt) {
        ByteReader in = new ByteReader(bytes);
        int version = in.u8();
        if (version != Frames.VERSION) {
            throw new MalformedException("journal format " + version);
        }
        Manifest manifest = new Manifest(
                in.varLong(),
                in.varLong(),
                Holdings.read(in),
                in.varLong(),
                in.varLong(),
                in.list(from -> readSegment(from, salt)));
        in.expectEnd();
        if (manifest.segments.isEmpty()) {
            throw new MalformedException("no segment");
        }
        return manifest;
    }

    private static Segment readSegment(ByteReader in, long salt) {
        Segment segment = new Segment(salt, in.varLong(), in.varLong());
        segment.end = in.varInt(Integer.MAX_VALUE);
        segment.drops.addAll(
                in.list(from -> new Segment.Drop(from.varLong(), from.varLong(), from.varInt(Integer.MAX_VALUE))));
        return segment;
    }

    public Segment active() {
        return segments.get(segments.size() - 1);
    }
}
