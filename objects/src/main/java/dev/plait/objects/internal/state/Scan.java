package dev.plait.objects.internal.state;

/** Asks for a {@link Page}. It gets one entry even if that alone weighs too much. */
public record Scan(Range range, boolean descending, boolean withValues, int maxCount, long maxWeight) {
    public Scan over(Range other) {
        return new Scan(other, descending, withValues, maxCount, maxWeight);
    }

    public Scan limitedTo(int count, long weight) {
        return new Scan(range, descending, withValues, count, weight);
    }
}
