package dev.plait.runtime.internal.view;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** The snapshots of one client's open transactions, so that views keep the versions that those may ask for. */
public final class Snapshots {
    private final Set<Pin> pins = ConcurrentHashMap.newKeySet();
    /** Some earlier snapshot: none that is asked for from now on can be older. */
    private volatile long recent;

    /** Announces a snapshot. Do so before asking for it, or a view could pass it unawares. */
    public Pin pin() {
        Pin pin = new Pin(recent);
        pins.add(pin);
        return pin;
    }

    boolean isEmpty() {
        return pins.isEmpty();
    }

    long oldest() {
        long oldest = Long.MAX_VALUE;
        for (Pin pin : pins) {
            oldest = Math.min(oldest, pin.address);
        }
        return oldest;
    }

    /** The snapshots as they are now, for many questions. */
    Open open() {
        long unsettled = Long.MAX_VALUE;
        LongStream.Builder settled = LongStream.builder();
        for (Pin pin : pins) {
            if (pin.exact) {
                settled.add(pin.address);
            } else {
                unsettled = Math.min(unsettled, pin.address);
            }
        }
        return new Open(settled.build().toArray(), unsettled);
    }

    /** Some known snapshots, and any from a lower bound on. */
    record Open(long[] settled, long unsettled) {
        boolean anyWithin(long from, long toExclusive) {
            for (long address : settled) {
                if (address >= from && address < toExclusive) {
                    return true;
                }
            }
            return unsettled < toExclusive;
        }
    }

    /** One snapshot; until it is known, a lower bound. */
    public final class Pin {
        private volatile long address;
        private volatile boolean exact;

        private Pin(long atLeast) {
            address = atLeast;
        }

        public void settle(long snapshot) {
            address = snapshot;
            exact = true;
            recent = snapshot;
        }

        /** Stands for every snapshot from this address on. */
        public void raise(long atLeast) {
            address = atLeast;
        }

        public void release() {
            pins.remove(this);
        }
    }
}
