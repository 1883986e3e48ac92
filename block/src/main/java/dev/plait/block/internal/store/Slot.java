package dev.plait.block.internal.store;

/**
 * Where a block's bytes are, and what they must be.
 *
 * @param location counts blocks from the start of the {@link Medium}
 * @param address the log entry that has them, or 0 on a device
 * @param checksum covers the bytes, the family and the block's number, so a block in the wrong place fails it
 * @param metadata the client's own
 */
record Slot(long location, long address, int checksum, long metadata) {
    Slot movedTo(long newLocation, long newAddress) {
        return new Slot(newLocation, newAddress, checksum, metadata);
    }
}
