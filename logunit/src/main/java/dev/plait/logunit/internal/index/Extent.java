package dev.plait.logunit.internal.index;

/** Where in its segment the payload of a part lies. */
public record Extent(int offset, int length) {}
