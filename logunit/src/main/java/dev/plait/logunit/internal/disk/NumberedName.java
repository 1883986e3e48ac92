package dev.plait.logunit.internal.disk;

import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** The names of a numbered kind of file, such as {@code segment-0000000007}. They sort by number. */
public record NumberedName(String prefix) {
    private static final int DIGITS = 10;

    public String of(long number) {
        String digits = Long.toString(number);
        return prefix + "0".repeat(Math.max(0, DIGITS - digits.length())) + digits;
    }

    /** The numbers of the files of this kind, ascending. */
    public List<Long> list(Disk disk) throws IOException {
        Pattern pattern = Pattern.compile(Pattern.quote(prefix) + "\\d{" + DIGITS + "}");
        return disk.list().stream()
                .filter(pattern.asMatchPredicate())
                .map(name -> Long.valueOf(name.substring(prefix.length())))
                .toList();
    }
}
