package dev.plait.runtime.internal.client;

import dev.plait.runtime.PlaitException;
import java.time.Duration;

/** The bounds on how long a store keeps history. */
public final class HistoryWindow {
    public static final Duration DEFAULT = Duration.ofMinutes(10);
    public static final Duration MAX = Duration.ofDays(36_500);

    private HistoryWindow() {}

    public static void check(Duration window) {
        if (window.isNegative() || window.compareTo(MAX) > 0) {
            throw new PlaitException("The history window must be from zero to 100 years, and " + window + " is not.");
        }
    }
}
