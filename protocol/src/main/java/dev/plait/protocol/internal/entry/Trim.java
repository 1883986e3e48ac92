package dev.plait.protocol.internal.entry;

/**
 * What must outlive a stream's trimmed entries.
 *
 * @param bounds whose tail is 0 unless the newest entry is among the trimmed ones
 */
public record Trim(String stream, StreamBounds bounds) {}
