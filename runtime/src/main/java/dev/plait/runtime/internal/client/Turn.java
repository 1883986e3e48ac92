package dev.plait.runtime.internal.client;

/** A snapshot, with the promise that for a while nobody else writes the keys that were claimed. */
public record Turn(long id, long snapshot) {}
