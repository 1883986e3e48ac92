package dev.plait.runtime.internal.check;

import org.objectweb.asm.tree.AbstractInsnNode;

/**
 * Something that a method may do, and that some kind of method must not.
 *
 * @param subject the field concerned or, for a hazard, the whole phrase
 */
record Effect(Effect.Sort sort, String subject, Code code, AbstractInsnNode at) {
    enum Sort {
        /** Depends on, or acts on, the world outside the object. */
        HAZARD,
        USES_CALL_CONTEXT,
        USES_OTHER_OBJECT,
        ITERATES_HASH,
        THROWS,
        READS_FIELD,
        /** Looks at all entries of a collection that a field holds. */
        READS_WHOLE,
        /** Replaces a field, or all that it holds. */
        WRITES_WHOLE,
        /** Adds, removes or replaces an entry of a collection that a field holds. */
        WRITES_ENTRY,
        /** Changes something inside such an entry. */
        WRITES_WITHIN,
        TOUCHES_VIEW_FIELD,
        CALLS_WRITER
    }
}
