package dev.plait.protocol.internal.layout;

import java.util.UUID;

/** A node's identity. It is that of its data directory, not of its address, so a wiped node is a new one. */
public record NodeId(UUID incarnation) {}
