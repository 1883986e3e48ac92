package dev.plait.logunit.internal.index;

import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The sorted names of the streams that have an untrimmed entry, and apart from them those of which only a trim is left. Only
 * a stream's first entry, and the trim that empties it, touch the trees, so other commits pay nothing for them. It belongs to the loop.
 */
public final class LiveNames {
    private final NavigableSet<String> live = new TreeSet<>();
    private final NavigableSet<String> emptied = new TreeSet<>();

    public LiveNames(StreamTable streams) {
        streams.all().forEach(this::onChanged);
    }

    /** To be called whenever a stream's trim or tail may have changed. */
    public void onChanged(StreamState stream) {
        boolean isLive = stream.tail() > stream.trimmedThrough();
        boolean isEmptied = !isLive && stream.trimmedThrough() > 0;
        if (isLive != stream.listed) {
            stream.listed = isLive;
            set(live, stream.name(), isLive);
        }
        if (isEmptied != stream.emptied) {
            stream.emptied = isEmptied;
            set(emptied, stream.name(), isEmptied);
        }
    }

    private static void set(NavigableSet<String> names, String name, boolean present) {
        if (present) {
            names.add(name);
        } else {
            names.remove(name);
        }
    }

    public NamePage page(String prefix, String after, int limit, boolean ofEmptied) {
        NavigableSet<String> names = ofEmptied ? emptied : live;
        return NamePage.of(
                after.compareTo(prefix) < 0 ? names.tailSet(prefix, true) : names.tailSet(after, false), prefix, limit);
    }
}
