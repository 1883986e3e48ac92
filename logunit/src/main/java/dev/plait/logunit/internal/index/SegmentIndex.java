package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.bytes.MalformedException;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the committed entries of one segment. A damaged index throws {@link MalformedException}. */
public interface SegmentIndex {
    /**
     * The postings with {@code after < address <= through}, from the end at which the read begins.
     *
     * @param stream whose entries to find, or null for all
     */
    List<Posting> find(@Nullable String stream, long after, long through, boolean backward, int limit)
            throws IOException;

    /** Visits the streams in order of name, from this one on, until the visitor returns false. */
    void summaries(String from, Predicate<StreamSummary> visitor) throws IOException;

    /** Visits every stream in order of name, with its postings. One with many entries may come several times in a row. */
    void shares(BiConsumer<StreamSummary, List<Posting>> visitor) throws IOException;

    /** Where the stream's payload at the address lies. It is a hint, which is very seldom missing or wrong. */
    @Nullable
    Extent extentOf(String stream, long address) throws IOException;
}
