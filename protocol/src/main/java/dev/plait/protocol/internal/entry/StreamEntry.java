package dev.plait.protocol.internal.entry;

/** An entry as one of its streams sees it. */
public record StreamEntry(long address, Origin origin, long commitMillis, byte[] payload) {}
