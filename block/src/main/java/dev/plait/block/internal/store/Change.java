package dev.plait.block.internal.store;

/** What the catalogue asks of a family's owner. The owner applies each once, in order. */
public sealed interface Change {
    record Create(long volume, long sizeBytes) implements Change {}

    /** A snapshot or a clone. */
    record Fork(long source, long volume) implements Change {}

    record Resize(long volume, long sizeBytes) implements Change {}

    record Drop(long volume) implements Change {}

    /** Only a row has changed, and it matters whether the owner has seen that. The volume is 0 after a migration. */
    record Notice(long volume) implements Change {}
}
