package dev.plait.runtime;

/**
 * Gets a watch's changes, one at a time and in order, on a thread of the client's. It may block and use Plait. If it throws,
 * its watch ends.
 *
 * @param <E> what it is told
 */
@FunctionalInterface
public interface Watcher<E> {
    void onChange(E change);

    /**
     * Says that changes up to an address may have been missed, because they have left the history window. The watch goes on
     * after it, and the state at that address can be read. Unless you override this, the watch ends instead.
     */
    default void onGap(long through) {
        throw new TrimmedException(
                "A watch has missed changes through address " + through
                        + ", which have been trimmed. Override Watcher.onGap to go on from there, or lengthen the history window.",
                through);
    }
}
