package dev.plait.logunit.internal.index;

import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The sorted names of the streams that have an untrimmed entry. Only a stream's first entry, and the trim that empties it,
 * touch the tree, so other commits pay nothing for it. It belongs to the loop.
 */
public final class LiveNames {
    private final NavigableSet<String> names = new TreeSet<>();

    public LiveNames(StreamTable streams) {
        streams.all().forEach(this::onChanged);
    }

    /** To be called whenever a stream's trim or tail may have changed. */
    public void onChanged(StreamState stream) {
        boolean live = stream.tail() > stream.trimmedThrough();
        if (live != stream.listed) {
            stream.listed = live;
            if (live) {
                names.add(stream.name());
            } else {
                names.remove(stream.name());
            }
        }
    }

    public NamePage page(String prefix, String after, int limit) {
        return NamePage.of(
                after.compareTo(prefix) < 0 ? names.tailSet(prefix, true) : names.tailSet(after, false), prefix, limit);
    }
}
