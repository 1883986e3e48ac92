package dev.plait.protocol.internal.entry;

/** The identity of one write, by which a client that lost the reply finds it in the log. */
public record Origin(long epoch, long writer, long sequence) {}
