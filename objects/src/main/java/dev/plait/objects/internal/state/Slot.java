package dev.plait.objects.internal.state;

import dev.plait.runtime.Ref;

/**
 * A node as its parent knows it. Its range ends where the next slot's begins.
 *
 * @param indexed whether a write to this leaf has to keep the map's indexes
 */
public record Slot(byte[] low, Ref node, boolean indexed) {}
