package dev.plait.runtime.internal.object;

import dev.plait.protocol.internal.entry.KeyHash;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The random numbers of one logged call: SplitMix64 beneath the methods whose algorithms {@link Random} specifies. The
 * JDK is free to change its other methods, and has, so they are defined here. All of it is part of the stored format.
 */
final class SeededRandom extends Random {
    private long state;

    SeededRandom(long seed) {
        super(0);
        state = seed;
    }

    @Override
    protected int next(int bits) {
        state += 0x9e3779b97f4a7c15L;
        return (int) (KeyHash.mix(state) >>> (Long.SIZE - bits));
    }

    @Override
    public int nextInt(int origin, int bound) {
        return (int) nextLong(origin, bound);
    }

    @Override
    public long nextLong(long bound) {
        return nextLong(0, bound);
    }

    @Override
    public long nextLong(long origin, long bound) {
        requireRange(origin < bound);
        long largest = bound - origin - 1;
        long mask = largest == 0 ? 0 : -1L >>> Long.numberOfLeadingZeros(largest);
        long offset;
        do {
            offset = nextLong() & mask;
        } while (Long.compareUnsigned(offset, largest) > 0);
        return origin + offset;
    }

    @Override
    public float nextFloat(float bound) {
        return nextFloat(0, bound);
    }

    @Override
    public float nextFloat(float origin, float bound) {
        return Math.min((float) nextDouble(origin, bound), Math.nextDown(bound));
    }

    @Override
    public double nextDouble(double bound) {
        return nextDouble(0, bound);
    }

    @Override
    public double nextDouble(double origin, double bound) {
        requireRange(origin < bound && Double.isFinite(origin) && Double.isFinite(bound));
        double share = nextDouble();
        // The width of the range could overflow, and rounding could leave it.
        return Math.max(origin, Math.min(origin * (1 - share) + bound * share, Math.nextDown(bound)));
    }

    @Override
    public double nextGaussian(double mean, double deviation) {
        if (deviation < 0) {
            throw new IllegalArgumentException("The standard deviation must not be negative.");
        }
        return mean + deviation * nextGaussian();
    }

    @Override
    public double nextExponential() {
        return Math.abs(StrictMath.log(1 - nextDouble()));
    }

    @Override
    public IntStream ints(int origin, int bound) {
        return ints(Long.MAX_VALUE, origin, bound);
    }

    @Override
    public IntStream ints(long size, int origin, int bound) {
        return longs(size, origin, bound).mapToInt(value -> (int) value);
    }

    @Override
    public LongStream longs(long origin, long bound) {
        return longs(Long.MAX_VALUE, origin, bound);
    }

    @Override
    public LongStream longs(long size, long origin, long bound) {
        requireRange(origin < bound);
        return LongStream.generate(() -> nextLong(origin, bound)).limit(size);
    }

    @Override
    public DoubleStream doubles(double origin, double bound) {
        return doubles(Long.MAX_VALUE, origin, bound);
    }

    @Override
    public DoubleStream doubles(long size, double origin, double bound) {
        requireRange(origin < bound);
        return DoubleStream.generate(() -> nextDouble(origin, bound)).limit(size);
    }

    private static void requireRange(boolean valid) {
        if (!valid) {
            throw new IllegalArgumentException("The bound must be above the origin, and both must be finite.");
        }
    }
}
