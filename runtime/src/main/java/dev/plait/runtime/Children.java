package dev.plait.runtime;

import dev.plait.runtime.internal.engine.Engine;
import java.util.Optional;

/**
 * The children of one shared object: objects of their own, with their own streams and conflicts, that are deleted and
 * rolled back with their parent. A child gets its parent's {@link View}. Every call joins the thread's transaction.
 *
 * <pre>{@code
 * @TransactionalMethod
 * public void post(String topic, String text) {
 *   Children.of(this).open(topic, Topic.class).add(text);
 * }
 * }</pre>
 *
 * <p>Plait implements this interface; applications should not, since it gains methods.
 */
public interface Children {
    /** Takes an object that came from Plait, such as {@code this} in a {@link TransactionalMethod}. */
    static Children of(Object parent) {
        return Engine.childrenOf(parent);
    }

    /** Returns the child with this name, creating it as {@link Plait#open} does. */
    <T> T open(String name, Class<T> type);

    /** Like {@link #open}, but never creates. */
    <T> Optional<T> find(String name, Class<T> type);

    /** Creates a child from a copy of {@code initial}, under a name that no other has. */
    Ref create(Object initial);

    /**
     * Returns the child without asking the store. Once the reference is dead, or at a snapshot from before it was made,
     * calls on the child throw {@link NoSuchObjectException} and write nothing.
     */
    <T> T get(Ref child, Class<T> type);

    /**
     * Gives the child a new reference and kills the old one. Use it when the child's share of its parent changes, as in
     * a split: a write that was routed by an old copy of the parent is then refused, and can be routed again.
     */
    Ref renew(Ref child);

    /** Deletes a child and all below it, and returns whether it existed. */
    boolean delete(String name);
}
