package dev.plait.protocol.internal.entry;

/**
 * Where a stream's readable entries begin and end.
 *
 * @param trimmedThrough entries at or below this address are released; 0 if the stream was never trimmed
 * @param tail the address of its newest committed entry, trimmed or not; 0 if it never had one
 */
public record StreamBounds(long trimmedThrough, long tail) {}
