package dev.plait.logunit.internal.store;

import java.util.concurrent.Executor;

/**
 * Where the store blocks. Each executor runs its tasks one at a time and in order, until the store has closed. No task
 * waits for another, so they may all be the same, or the loop itself.
 *
 * @param writer writes and syncs the journal
 * @param reader reads entries that are no longer cached
 * @param background prepares and recycles segments, and writes indexes
 */
public record StoreThreads(Executor writer, Executor reader, Executor background) {}
