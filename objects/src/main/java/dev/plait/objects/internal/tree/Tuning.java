package dev.plait.objects.internal.tree;

import dev.plait.runtime.Plait;

/**
 * How large one client lets nodes grow. Tests make them tiny, so that a few keys give a deep tree. Clients of one
 * collection need not agree.
 *
 * @param leafWeight bytes, with {@link LeafNode#ENTRY_WEIGHT} more for each entry
 */
public record Tuning(long leafWeight, int fanOut) {
    public static final Tuning DEFAULT = new Tuning(1 << 20, 256);

    private static final class Choice {
        volatile Tuning tuning = DEFAULT;
    }

    public Tuning {
        if (leafWeight < 1 || fanOut < 3) {
            throw new IllegalArgumentException("A leaf's weight must be positive, and the fan-out at least 3.");
        }
    }

    /** Applies to the collections that the client opens from now on. */
    public void applyTo(Plait client) {
        choiceOf(client).tuning = this;
    }

    static Tuning of(Plait client) {
        return choiceOf(client).tuning;
    }

    private static Choice choiceOf(Plait client) {
        return client.collectionSupport().attachment(Choice.class, Choice::new);
    }
}
