package dev.plait.benchmarks.internal.tpcc;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The specification's random values. */
final class Dice {
    private static final String[] SYLLABLES = {
        "BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING"
    };
    private static final String LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    private static final List<String> NAMES = IntStream.range(0, 1000)
            .mapToObj(n -> SYLLABLES[n / 100] + SYLLABLES[n / 10 % 10] + SYLLABLES[n % 10])
            .toList();

    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    static String lastName(int number) {
        return NAMES.get(number);
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean percent(int chance) {
        return random.nextInt(100) < chance;
    }

    /** NURand. */
    int skewed(int mask, int constant, int least, int most) {
        return ((between(0, mask) | between(least, most)) + constant) % (most - least + 1) + least;
    }

    String text(int shortest, int longest) {
        char[] text = new char[between(shortest, longest)];
        for (int i = 0; i < text.length; i++) {
            text[i] = LETTERS.charAt(random.nextInt(LETTERS.length()));
        }
        return new String(text);
    }

    String digits(int length) {
        return random.ints(length, 0, 10).mapToObj(Integer::toString).collect(Collectors.joining());
    }

    /** One in ten has the mark of a brand. */
    String description() {
        String text = text(26, 50);
        int at = between(0, text.length() - 8);
        return percent(10) ? text.substring(0, at) + "ORIGINAL" + text.substring(at + 8) : text;
    }
}
