package dev.plait.logunit.internal.store;

import java.util.ArrayList;
import java.util.List;

/**
 * How much of a segment was needed at its last {@link Census}, with a sample of the claims, drawn by size. The sample tells
 * how much is needed now without a read, and without any cost to a trim.
 */
record Usage(long countedBytes, int entries, List<Claim> sample) {
    private static final int SAMPLE_SIZE = 32;

    static Usage of(List<Claim> claims, int entries) {
        long total = claims.stream().mapToLong(claim -> claim.bytes).sum();
        List<Claim> sample = new ArrayList<>(SAMPLE_SIZE);
        long passed = 0;
        for (Claim claim : claims) {
            passed += claim.bytes;
            // The middles of equal shares of the bytes.
            while (sample.size() < SAMPLE_SIZE && (2L * sample.size() + 1) * total < 2 * SAMPLE_SIZE * passed) {
                sample.add(claim);
            }
        }
        return new Usage(total, entries, sample);
    }

    long estimatedBytes() {
        return countedBytes * sample.stream().filter(Claim::holds).count() / SAMPLE_SIZE;
    }
}
