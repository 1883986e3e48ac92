package dev.plait.cli.internal;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads a number of bytes, such as {@code 4096}, {@code 64M} or {@code 1.5 GiB}. Every unit is a power of 1,024. */
public final class Sizes implements CommandLine.ITypeConverter<Long> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) *(?:([kmgt])i?)?b?");

    @Override
    public Long convert(String text) {
        Matcher size = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw new CommandLine.TypeConversionException(
                    "'" + Commands.printable(text) + "' is not a size. Write it like 500K, 64M or 1G.");
        }
        int power = size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2));
        return (long) (Double.parseDouble(size.group(1)) * (1L << (10 * power)));
    }
}
