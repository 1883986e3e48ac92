package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.entry.StreamBounds;

/**
 * What one segment says about a stream. A stream with many entries there may have several of these in a row.
 *
 * @param lastEntry the address of its last entry in the segment, or 0
 * @param bounds the highest trim and tail of which the segment has a record
 */
public record StreamSummary(String stream, long lastEntry, StreamBounds bounds) {}
