package dev.plait.logunit.internal.index;

/**
 * Where in its segment the record of an entry lies.
 *
 * @param payloadBytes the size of the payload of the stream that was asked for, or 0 if none was
 */
public record Posting(long address, int offset, int length, int payloadBytes) {}
