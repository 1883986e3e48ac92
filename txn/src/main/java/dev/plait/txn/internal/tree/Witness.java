package dev.plait.txn.internal.tree;

import org.jspecify.annotations.Nullable;

/** Hears which leaves an operation relied on. While they keep their versions, no key has appeared where it looked. */
public interface Witness {
    Witness NONE = new Witness() {
        @Override
        public void saw(Node leaf, long version) {}

        @Override
        public void changed(Node leaf, long before, long after, @Nullable Node splitOff) {}
    };

    void saw(Node leaf, long version);

    /** The caller's own insert has changed the leaf, and may have moved a part of its range to a new one. */
    void changed(Node leaf, long before, long after, @Nullable Node splitOff);
}
