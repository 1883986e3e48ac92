package dev.plait.runtime;

/**
 * A transaction from {@link Plait#begin}. It covers every call that its thread makes on shared objects until it ends,
 * and only that thread may use it. One begun inside another joins it: committing then hands its writes to the outer one.
 *
 * <pre>{@code
 * try (Transaction transaction = plait.begin()) {
 *   if (alice.withdraw(30)) bob.deposit(30);
 *   transaction.commit();
 * }
 * }</pre>
 */
public interface Transaction extends AutoCloseable {
    /**
     * Makes all the writes durable and visible at once. The transaction is over, whether or not this succeeds.
     *
     * @throws ConflictException if something that it read has changed; nothing was written
     */
    void commit();

    /** The same as {@link Plait#afterCommit}. */
    void afterCommit(Runnable work);

    /** Discards the writes, unless the transaction is already over. */
    @Override
    void close();
}
