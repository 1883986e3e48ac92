package dev.plait.cli.internal;

import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads a number of bytes, such as {@code 4096}, {@code 64M} or {@code 1.5 GiB}. Every unit is a power of 1,024. */
public final class Sizes implements CommandLine.ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?)\\h*(?:([kmgt])i?)?(?:b|bytes?)?");
    private static final Pattern LEADING_NUMBER = Pattern.compile("(\\d+)(?:[.,](\\d{1,2}))?\\h*\\p{L}.*");

    @Override
    public Long convert(String text) {
        Matcher size = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw new CommandLine.TypeConversionException("'" + Commands.printable(text)
                    + "' is not a size. Write it like 500K, 64M or 1G." + nearest(text, "KiB", "MiB", "GiB", "TiB"));
        }
        int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
        return (long) (Double.parseDouble(size.group(1)) * (1L << (10 * power)));
    }

    /** Offers a text's number with the nearest of the units, if it has a number and something like a unit. */
    static String nearest(String text, String... units) {
        Matcher parts = LEADING_NUMBER.matcher(text.strip());
        if (!parts.matches()) {
            return "";
        }
        String number = parts.group(1) + (parts.group(2) == null ? "" : "." + parts.group(2));
        return " "
                + Spelling.didYouMean(
                        text,
                        Arrays.stream(units).map(unit -> number + " " + unit).toList());
    }
}
