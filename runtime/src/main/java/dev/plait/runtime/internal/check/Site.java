package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.Effect.Sort;
import dev.plait.runtime.internal.check.Thing.Role;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * An instruction being interpreted.
 *
 * @param caller the instruction that called its method, which keeps apart what a helper makes for different callers
 */
record Site(Walk walk, Code code, AbstractInsnNode at, Object caller) {
    /** The thing that is made here; {@code tag} tells several apart. */
    Thing thing(Object tag) {
        return walk.heap.thing(List.of(walk.root, caller, at, tag), Role.MADE);
    }

    Set<Ref> allocate(@Nullable Class<?> type) {
        // The application's own classes count once per walk, or every rotation of a tree would be a thing of its own.
        boolean own = type != null && walk.files.isOwn(type);
        Object tag = type == null ? "" : type;
        Thing thing = own ? walk.heap.thing(List.of(walk.root, tag), Role.MADE) : thing(tag);
        thing.type = type;
        thing.hashOrdered |= type != null && JdkKnowledge.isHashOrdered(type);
        return Set.of(Ref.local(thing));
    }

    void note(Sort sort, String subject) {
        walk.effects.add(new Effect(sort, subject, code, at));
    }

    /** Notes a change to the objects, or to single entries of them. */
    void mutate(Set<Ref> objects, boolean entry) {
        for (Ref ref : Heap.behindViews(objects)) {
            if (ref.owner == Ref.Owner.STATE && !ref.isRoot()) {
                walk.writes++;
                note(ref.withinEntry ? Sort.WRITES_WITHIN : entry ? Sort.WRITES_ENTRY : Sort.WRITES_WHOLE, ref.via);
            } else if (ref.owner == Ref.Owner.STATIC) {
                noteStatic("changes", ref.via);
            }
        }
    }

    void noteStatic(String verb, String field) {
        note(
                Sort.HAZARD,
                verb + " the mutable static " + field + ", which each process has for itself. Make it a constant, a"
                        + " field of the object, or an argument.");
    }

    /** Notes a look at all entries of the collections, and whether their order matters. */
    void scan(Set<Ref> collections, boolean inOrder) {
        for (Ref ref : Heap.behindViews(collections)) {
            if (inOrder && ref.thing.hashOrdered) {
                note(Sort.ITERATES_HASH, ref.via);
            }
            if (ref.owner == Ref.Owner.STATE && !ref.withinEntry && !ref.isRoot()) {
                note(Sort.READS_WHOLE, ref.via);
            }
        }
    }
}
