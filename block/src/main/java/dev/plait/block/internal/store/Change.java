package dev.plait.block.internal.store;

/** What the catalogue asks of a family's owner. The owner applies each once, in order. */
public sealed interface Change {
    record Create(long volume, long sizeBytes) implements Change {}

    /** A snapshot or a clone. */
    record Fork(long source, long volume) implements Change {}

    record Resize(long volume, long sizeBytes) implements Change {}

    record Drop(long volume) implements Change {}

    /** Only the volume's row has changed, and somebody waits until the owner has seen that. */
    record Notice(long volume) implements Change {}
}
