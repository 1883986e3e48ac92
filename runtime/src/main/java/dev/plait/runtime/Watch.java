package dev.plait.runtime;

import java.util.concurrent.CompletableFuture;

/** A running watch. Plait implements this interface; applications should not, since it gains methods. */
public interface Watch extends AutoCloseable {
    /** All through this address has been delivered. A watch that starts after it misses nothing and repeats nothing. */
    long address();

    /** Completes when it is closed, or fails with what ended it, such as its listener's exception. That is also logged. */
    CompletableFuture<Void> ended();

    /** No further call of the listener begins. One that has begun is not waited for. */
    @Override
    void close();
}
