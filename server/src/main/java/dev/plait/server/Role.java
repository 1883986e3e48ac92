package dev.plait.server;

/** What a node of a cluster may do. By default it may do both. */
public enum Role {
    /** Hands out addresses and checks for conflicts. One node at a time does so, and the others stand by. */
    SEQUENCER,
    /** Stores entries and answers reads. */
    LOG_UNIT
}
