package dev.plait.runtime;

import org.jspecify.annotations.Nullable;

/**
 * What a query gave at an address.
 *
 * @param <R> the query's result
 */
public record Observation<R extends @Nullable Object>(R value, long address) {}
