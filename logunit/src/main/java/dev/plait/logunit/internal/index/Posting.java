package dev.plait.logunit.internal.index;

/** Where in its segment the record of an entry lies. */
public record Posting(long address, int offset, int length) {}
