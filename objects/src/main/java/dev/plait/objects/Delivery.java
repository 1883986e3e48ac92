package dev.plait.objects;

/**
 * An element that is out of its queue for one receiver. It goes back to the front unless it is acknowledged: when this is
 * closed, or when the receiver's lease ends.
 *
 * <p>Plait implements this interface; applications should not, since it gains methods.
 *
 * @param <E> the type of the element
 */
public interface Delivery<E> extends AutoCloseable {
    E element();

    /**
     * Removes the element for good, or throws {@link LeaseLostException} if it has gone back. Call it in the transaction that
     * does the element's work, and that work is done exactly once.
     */
    void ack();

    /** Gives the element back, unless it has been acknowledged. */
    @Override
    void close();
}
