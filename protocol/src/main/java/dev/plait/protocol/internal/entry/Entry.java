package dev.plait.protocol.internal.entry;

import java.util.List;

/** One atomic write. Addresses start at 1; a mark of 0 is an empty log. Nobody changes its arrays. */
public record Entry(long address, Origin origin, long commitMillis, List<Part> parts) {}
