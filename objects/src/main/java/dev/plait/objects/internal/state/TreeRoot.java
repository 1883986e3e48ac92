package dev.plait.objects.internal.state;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.StoredAs;
import java.util.ArrayList;

/**
 * The object that bears a collection's name; every node is its child. Each kind of collection logs the mutator under a
 * name of its own, which is what keeps one from being opened as another.
 */
public abstract class TreeRoot {
    private Catalog catalog = new Catalog(null, new ArrayList<>());

    private byte[] valueOutline = new byte[0];
    private boolean expires;

    /** The {@code ValueFormat.outline} of the client that made the first leaf. Only tools read it. */
    @Accessor
    public byte[] valueOutline() {
        return valueOutline;
    }

    @Mutator
    public void describeValues(byte[] outline) {
        valueOutline = outline;
    }

    /** Whether an entry has ever been given an expiry. */
    @Accessor
    public boolean expires() {
        return expires;
    }

    @Mutator
    public void allowExpiry() {
        expires = true;
    }

    /** Says to readers of the log that the entry's cuts and deleted nodes empty the collection. */
    @Mutator
    public void noteCleared() {}

    @Accessor
    public Catalog catalog() {
        return catalog;
    }

    /** It takes a key so that the object records the type of its keys, and a conflict can name one. */
    @Accessor
    public boolean hasLeafFor(@ConflictKey byte[] key) {
        return catalog.entries() != null;
    }

    @Mutator
    public void update(Catalog next) {
        catalog = next;
    }

    private static <T extends TreeRoot> T copy(TreeRoot from, T to) {
        ((TreeRoot) to).catalog = from.catalog;
        ((TreeRoot) to).expires = from.expires;
        ((TreeRoot) to).valueOutline = from.valueOutline;
        return to;
    }

    @StoredAs("SharedMap")
    public static class OfMap extends TreeRoot {
        public OfMap fork() {
            return TreeRoot.copy(this, new OfMap());
        }

        @Override
        @Mutator(name = "mapUpdate")
        public void update(Catalog next) {
            super.update(next);
        }
    }

    @StoredAs("SharedSortedMap")
    public static class OfSortedMap extends TreeRoot {
        public OfSortedMap fork() {
            return TreeRoot.copy(this, new OfSortedMap());
        }

        @Override
        @Mutator(name = "sortedMapUpdate")
        public void update(Catalog next) {
            super.update(next);
        }
    }

    @StoredAs("SharedSet")
    public static class OfSet extends TreeRoot {
        public OfSet fork() {
            return TreeRoot.copy(this, new OfSet());
        }

        @Override
        @Mutator(name = "setUpdate")
        public void update(Catalog next) {
            super.update(next);
        }
    }

    @StoredAs("SharedRangeMap")
    public static class OfRangeMap extends TreeRoot {
        public OfRangeMap fork() {
            return TreeRoot.copy(this, new OfRangeMap());
        }

        @Override
        @Mutator(name = "rangeMapUpdate")
        public void update(Catalog next) {
            super.update(next);
        }
    }
}
