package dev.plait.block;

import dev.plait.runtime.PlaitException;

/**
 * A volume's part of its gateway's device, in operations a second. A request counts as one for each 32 KiB that it begins.
 *
 * @param reservation what it gets before any volume gets more than its own
 * @param limit what it never exceeds, or 0 for no limit
 * @param weight its part of what the reservations leave, from 1 to 1,000
 */
public record Share(int reservation, int limit, int weight) {
    public static final Share DEFAULT = new Share(0, 0, 10);

    public Share {
        if (reservation < 0 || limit < 0 || (limit > 0 && limit < reservation)) {
            throw new PlaitException("A reservation of " + reservation + " does not go with a limit of " + limit
                    + ". Neither can be negative, and a limit is 0 or at least the reservation.");
        }
        if (weight < 1 || weight > 1000) {
            throw new PlaitException("The weight must be from 1 to 1,000, and " + weight + " is not.");
        }
    }
}
