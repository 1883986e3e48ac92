package dev.plait.logunit.internal.index;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Limits;
import java.util.ArrayList;
import java.util.List;

/** Some names in order, and whether others follow. */
public record NamePage(List<String> names, boolean more) {
    /** Takes names for as long as they begin with the prefix and fit a page. */
    public static NamePage of(Iterable<String> inOrder, String prefix, int limit) {
        List<String> names = new ArrayList<>();
        long bytes = 0;
        for (String name : inOrder) {
            if (!name.startsWith(prefix)) {
                break;
            }
            if (names.size() >= limit || bytes >= Limits.PAGE_BYTES) {
                return new NamePage(names, true);
            }
            names.add(name);
            bytes += ByteWriter.utf8Length(name);
        }
        return new NamePage(names, false);
    }
}
