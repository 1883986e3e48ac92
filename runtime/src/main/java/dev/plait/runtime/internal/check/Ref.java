package dev.plait.runtime.internal.check;

import lombok.EqualsAndHashCode;
import lombok.RequiredArgsConstructor;

/** A reference to a {@link Thing}, with the way it was reached. Not a record, whose equality is slow to start. */
@RequiredArgsConstructor
@EqualsAndHashCode
final class Ref {
    enum Owner {
        LOCAL,
        STATE,
        TRANSIENT,
        STATIC
    }

    final Thing thing;
    final Owner owner;

    /** The field of the shared object, or the static field, where the way began. */
    final String via;

    /** Whether the way led through a collection's element. */
    final boolean withinEntry;

    static Ref local(Thing thing) {
        return new Ref(thing, Owner.LOCAL, "", false);
    }

    boolean isRoot() {
        return thing.role == Thing.Role.ROOT;
    }
}
