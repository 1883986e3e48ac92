package dev.plait.cli.internal;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;

/** Finds the word that a user most likely meant. */
final class Spelling {
    private static final int MAX_COMPARED = 64;

    private Spelling() {}

    /** A question that offers the nearest of the words, of which there is at least one. */
    static String didYouMean(String typed, Collection<String> words) {
        String lower =
                typed.substring(0, Math.min(typed.length(), MAX_COMPARED)).toLowerCase(Locale.ROOT);
        return "Did you mean '"
                + Collections.min(
                        words, Comparator.comparingInt(word -> distance(lower, word.toLowerCase(Locale.ROOT))))
                + "'?";
    }

    /** The fewest letters to add, drop, change or swap. A change counts most, so that a shortened word stays near. */
    private static int distance(String from, String to) {
        int[][] cost = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = 3 * i + j;
                    continue;
                }
                int change = cost[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 3);
                cost[i][j] = Math.min(change, Math.min(cost[i - 1][j] + 3, cost[i][j - 1] + 1));
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[from.length()][to.length()];
    }
}
