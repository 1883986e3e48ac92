package dev.plait.logunit.internal.journal;

import dev.plait.logunit.internal.disk.NumberedName;
import dev.plait.protocol.internal.entry.Entry;
import java.util.ArrayList;
import java.util.List;
import lombok.Getter;
import lombok.experimental.Accessors;

/**
 * One use of a segment file. A file keeps its name when it is recycled, and gets a generation that was never used
 * before. The loop changes a segment until it is finished and none of its entries is held; then any thread may read it.
 */
@Accessors(fluent = true)
public final class Segment {
    static final NumberedName FILES = new NumberedName("segment-");

    /** Voids the entries before {@code offset} that {@code epoch} or an earlier one wrote beyond {@code end}. */
    record Drop(long epoch, long end, int offset) {}

    @Getter
    private final long generation;

    /** Keys the checksums of the segment and of its index. */
    @Getter
    private final long tag;

    /** Where the next frame goes. */
    @Getter
    int end;

    final long file;
    final List<Drop> drops = new ArrayList<>(0);

    @Getter
    int capacity;

    Segment(long salt, long generation, long file) {
        this.generation = generation;
        this.tag = Frames.tag(salt, generation);
        this.file = file;
    }

    public String fileName() {
        return FILES.of(file);
    }

    boolean isVoid(Entry entry, int offset) {
        for (Drop drop : drops) {
            if (offset < drop.offset && entry.origin().epoch() <= drop.epoch && entry.address() > drop.end) {
                return true;
            }
        }
        return false;
    }
}
