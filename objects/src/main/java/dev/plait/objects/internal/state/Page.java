package dev.plait.objects.internal.state;

import dev.plait.runtime.Bytes;

/**
 * Entries of one leaf, in the order in which they were asked for.
 *
 * @param values empty if only keys were wanted
 * @param more whether the leaf has further entries in the range
 */
public record Page(byte[][] keys, Bytes[] values, boolean more) {}
