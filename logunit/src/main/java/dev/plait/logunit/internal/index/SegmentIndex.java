package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.bytes.MalformedException;
import java.io.IOException;
import java.util.List;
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
}
