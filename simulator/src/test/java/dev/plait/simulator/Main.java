package dev.plait.simulator;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.SplittableRandom;

/** {@code plait-sim}: runs seeds in turn, and stops at the first violation. */
public final class Main {
    private static final String USAGE =
            "Usage: plait-sim --seeds N [--from SEED] [--objects] [--trace]\n       plait-sim --scale-out";

    private static final int MODELLED_COMMITS = 80_000;

    private Main() {}

    public static void main(String[] arguments) throws IOException {
        if (List.of(arguments).equals(List.of("--scale-out"))) {
            ScaleOut.print(MODELLED_COMMITS);
            return;
        }
        long seeds = 0;
        int stride = 1;
        long from = new SplittableRandom().nextLong(1L << 40);
        try {
            for (Iterator<String> next = List.of(arguments).iterator(); next.hasNext(); ) {
                switch (next.next()) {
                    case "--seeds" -> seeds = Long.parseLong(next.next());
                    case "--from" -> from = Long.parseLong(next.next());
                    case "--objects" -> stride = Simulation.OBJECTS_EVERY;
                    case "--trace" -> {
                        System.setProperty("plait.trace", "true");
                        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "info");
                    }

                    case "--help", "-h" -> {
                        System.out.println(USAGE);
                        return;
                    }
                    default -> throw new IllegalArgumentException();
                }
            }
        } catch (IllegalArgumentException | NoSuchElementException e) {
            seeds = 0;
        }
        if (seeds < 1) {
            System.err.println(USAGE);
            System.exit(2);
        }
        System.exit(run(from + Math.floorMod(-from, stride), seeds, stride) ? 0 : 1);
    }

    private static boolean run(long from, long seeds, int stride) {
        Tally tally = new Tally();
        long start = System.nanoTime();
        for (long seed = from; tally.seeds < seeds; seed += stride) {
            try {
                tally.add(Simulation.run(seed));
            } catch (RuntimeException | AssertionError e) {
                e.printStackTrace(System.err);
                System.out.println("Seed " + seed + " failed: " + e.getMessage());
                System.out.println("To see it happen: bin/plait-sim --seeds 1 --from " + seed + " --trace");
                return false;
            }
            if (tally.seeds % 1000 == 0) {
                System.err.println(tally.seeds + " of " + seeds + " seeds passed");
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%d seeds from %d passed, %.1f a second, with %.0f commits and %.1f epoch changes each%n",
                seeds,
                from,
                seeds * 1e9 / (System.nanoTime() - start),
                tally.commitsEach(),
                tally.epochChangesEach());
        System.out.println("Seeds with each fault: " + tally.seedsWith);
        System.out.println("Done to objects, in all: " + tally.feats);
        System.out.printf("Digest of all messages: %016x%n", tally.digest);
        return true;
    }
}
