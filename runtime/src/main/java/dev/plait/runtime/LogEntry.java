package dev.plait.runtime;

import java.time.Instant;
import java.util.Map;

/** An entry of the {@link Log}: its data for each stream that it belongs to. The arrays are the caller's own. */
public record LogEntry(long address, Instant commitTime, Map<String, byte[]> parts) {}
