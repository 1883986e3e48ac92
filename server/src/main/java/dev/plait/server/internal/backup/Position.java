package dev.plait.server.internal.backup;

/**
 * Where a copy of the log ends.
 *
 * @param commitMillis of the entry at that address, by which another history with the same addresses is told; 0 if unknown
 */
record Position(long address, long commitMillis) {
    static final Position START = new Position(0, 0);
}
