package dev.plait.objects.internal.state;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The trees of one collection.
 *
 * @param entries null until the collection has its first leaf
 */
public record Catalog(@Nullable Top entries, List<Index> indexes) {
    /** The id of the tree of entries. Any other is an index's. */
    public static final long ENTRIES = 0;

    /** A tree's highest node, which is a leaf if the height is zero. */
    public record Top(Slot slot, int height) {}

    /**
     * A secondary index.
     *
     * @param id tells it from any other that has had its name
     * @param unfilled the key from which the map's entries have yet to be indexed, or null once all are
     */
    public record Index(long id, String name, String keyType, Top top, byte @Nullable [] unfilled) {
        public Index filledUpTo(byte @Nullable [] key) {
            return new Index(id, name, keyType, top, key);
        }
    }

    public @Nullable Top top(long tree) {
        if (tree == ENTRIES) {
            return entries;
        }
        Index index = index(tree);
        return index == null ? null : index.top;
    }

    public Catalog withTop(long tree, Top top) {
        if (tree == ENTRIES) {
            return new Catalog(top, indexes);
        }
        Index old = requireNonNull(index(tree));
        return with(new Index(tree, old.name, old.keyType, top, old.unfilled));
    }

    public @Nullable Index index(long id) {
        return indexes.stream().filter(index -> index.id == id).findAny().orElse(null);
    }

    public @Nullable Index index(String name) {
        return indexes.stream()
                .filter(index -> index.name.equals(name))
                .findAny()
                .orElse(null);
    }

    public Catalog with(Index index) {
        Catalog result = without(index.id);
        result.indexes.add(index);
        return result;
    }

    public Catalog without(long id) {
        List<Index> rest = new ArrayList<>(indexes);
        rest.removeIf(index -> index.id == id);
        return new Catalog(entries, rest);
    }
}
