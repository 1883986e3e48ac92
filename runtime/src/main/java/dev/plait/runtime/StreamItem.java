package dev.plait.runtime;

import java.time.Instant;

/** An entry of the {@link Log} as one stream sees it. The array is the caller's own. */
public record StreamItem(long address, Instant commitTime, byte[] data) {}
