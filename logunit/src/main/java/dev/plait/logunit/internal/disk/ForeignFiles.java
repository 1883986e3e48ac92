package dev.plait.logunit.internal.disk;

import dev.plait.logunit.internal.store.StoreException;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Tells a directory that holds somebody else's files from one that only looks used. */
public final class ForeignFiles {
    /** Every file of Plait's that exists before a directory has its identity begins with this. */
    public static final String OWN_PREFIX = "plait.";

    /** What file systems, file managers and version control leave in a directory that its owner calls empty. */
    private static final Pattern LITTER = Pattern.compile(
            "lost\\+found|\\.DS_Store|\\._.*|\\.localized|\\.Trash.*|\\.fseventsd|\\.Spotlight-V100|\\.TemporaryItems"
                    + "|\\.directory|\\.nfs.*|\\.snapshots?|\\.zfs|\\.gitkeep|\\.keep|\\.gitignore|Thumbs\\.db"
                    + "|desktop\\.ini|\\$RECYCLE\\.BIN|System Volume Information",
            Pattern.CASE_INSENSITIVE);

    private ForeignFiles() {}

    static boolean isLitter(String name) {
        return LITTER.matcher(name).matches();
    }

    /** Throws unless each name is litter or is accepted by {@code own}. */
    public static void refuse(String location, List<String> names, Predicate<String> own) {
        for (String name : names) {
            if (!own.test(name) && !isLitter(name)) {
                throw new StoreException(location + " is not a Plait data directory: it holds '"
                        + name.replaceAll("\\p{Cntrl}", "?")
                        + "' and no plait.id. Choose an empty or new directory. Nothing was changed.");
            }
        }
    }
}
