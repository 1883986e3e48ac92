package dev.plait.server.internal.security;

import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.seam.Principal.Grant;
import dev.plait.protocol.internal.seam.Principal.Right;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.SnapshotTable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a principal has a right on a stream, by the name under which users know that stream.
 *
 * <pre>
 * object:NAME, object.life:NAME, object.checkpoint:NAME, object.horizon:NAME    NAME; a child's begins with its parent's
 * tables:NAME:ROLE                                                              NAME:ROLE
 * object.snapshots:                                                             anybody reads it; administrators write it
 * any other object.*                                                            administrators alone
 * any other                                                                     its own
 * </pre>
 *
 * Names that begin with {@code plait.} are the store's. The three that clients use take a grant that names them, or one on
 * everything. The rest are for administrators.
 */
public final class Rights {
    private static final List<String> OBJECT_STREAMS =
            List.of("object:", ObjectName.LIFE_PREFIX, "object.checkpoint:", "object.horizon:");
    private static final String TABLES = "tables:";
    private static final String RESERVED = "plait.";
    private static final Pattern SHARED = Pattern.compile("plait\\.(?:leases|expiries|blobs)(?=$|[\\x00:])");

    private Rights() {}

    public static boolean allow(Principal principal, Right right, String stream) {
        if (principal.isAdmin() || (right == Right.READ && stream.equals(SnapshotTable.STREAM))) {
            return true;
        }
        String name = nameOf(stream);
        if (name == null) {
            return false;
        }
        for (Grant grant : principal.grants()) {
            String prefix = grant.prefix();
            if (grant.right().includes(right)
                    && name.startsWith(prefix)
                    && (!name.startsWith(RESERVED) || prefix.isEmpty() || prefix.startsWith(RESERVED))) {
                return true;
            }
        }
        return false;
    }

    /** Why it has not, with the remedy, or null if it has. */
    public static @Nullable String lack(Principal principal, Right right, String stream) {
        if (allow(principal, right, stream)) {
            return null;
        }
        String name = nameOf(stream);
        if (name == null) {
            return notAdmin(principal, right.word() + " the store's own stream '" + stream.replace('\0', '/') + "'");
        }
        Matcher shared = SHARED.matcher(name);
        String root = shared.lookingAt() ? shared.group() : name.split("\0", 2)[0];
        return "'" + principal.name() + "' has no " + right.word() + " right on '" + root + "', only "
                + principal.grants() + ". Issue it credentials with --" + right.word() + " and a prefix of that name.";
    }

    static String notAdmin(Principal principal, String action) {
        return "Only an administrator may " + action + ", and '" + principal.name()
                + "' is none. Use credentials that were issued with --admin '*'.";
    }

    static boolean isOfObject(String stream) {
        return OBJECT_STREAMS.stream().anyMatch(stream::startsWith);
    }

    /** Null for a stream that no grant on a prefix covers. */
    private static @Nullable String nameOf(String stream) {
        String name = stream;
        if (isOfObject(stream) || stream.startsWith(TABLES)) {
            name = stream.substring(stream.indexOf(':') + 1);
        } else if (stream.startsWith("object.")) {
            return null;
        }
        return name.startsWith(RESERVED) && !SHARED.matcher(name).lookingAt() ? null : name;
    }
}
