package dev.plait.cli.internal;

import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads a length of time, such as {@code 90s}, {@code 1h30m}, {@code 7 days} or {@code PT10M}. */
public final class Durations implements CommandLine.ITypeConverter<Duration> {
    private static final Pattern TERM = Pattern.compile("\\G(\\d{1,12}(?:\\.\\d{1,9})?)\\h*([a-z]+)[\\h,]*");

    @Override
    public Duration convert(String text) {
        String lower = text.strip().toLowerCase(Locale.ROOT);
        try {
            return lower.equals("0") ? Duration.ZERO : lower.startsWith("p") ? Duration.parse(lower) : sumOf(lower);
        } catch (java.time.format.DateTimeParseException | IllegalArgumentException | ArithmeticException e) {
            throw new CommandLine.TypeConversionException(
                    "'" + Commands.printable(text) + "' is not a length of time. Write it like 90s, 10m, 1h30m or 7d."
                            + Sizes.nearest(text, "seconds", "minutes", "hours", "days", "weeks"));
        }
    }

    private static Duration sumOf(String text) {
        Duration sum = Duration.ZERO;
        int end = 0;
        for (Matcher term = TERM.matcher(text); term.find(); end = term.end()) {
            sum = sum.plusMillis(Math.round(Double.parseDouble(term.group(1)) * millisOf(term.group(2))));
        }
        if (end == 0 || end < text.length()) {
            throw new IllegalArgumentException(text);
        }
        return sum;
    }

    private static long millisOf(String unit) {
        return switch (unit) {
            case "ms", "millisecond", "milliseconds" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> TimeUnit.SECONDS.toMillis(1);
            case "m", "min", "mins", "minute", "minutes" -> TimeUnit.MINUTES.toMillis(1);
            case "h", "hr", "hrs", "hour", "hours" -> TimeUnit.HOURS.toMillis(1);
            case "d", "day", "days" -> TimeUnit.DAYS.toMillis(1);
            case "w", "week", "weeks" -> TimeUnit.DAYS.toMillis(7);
            default -> throw new IllegalArgumentException(unit);
        };
    }
}
