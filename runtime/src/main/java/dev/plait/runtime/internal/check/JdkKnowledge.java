package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.codec.Types;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** What the JDK's methods do, by name. Its bytecode is never read. */
final class JdkKnowledge {
    private static final String CLOCK =
            "reads the clock through %s, which differs on every replay. Use CallContext.now().";
    private static final String CHANCE = "uses %s, which differs on every replay. Use CallContext.random().";
    private static final String IDENTITY = "uses %s, which differs between processes. Use an id or a name.";
    private static final String SETTING =
            "uses %s, which differs between machines. Name a fixed one, or pass it as an argument.";
    private static final String IO =
            "does I/O through %s, which every reader would repeat on replay. Do it in the caller; for"
                    + " messages, use a logger.";
    private static final String THREADS =
            "uses %s, but threads make replay unrepeatable. Do the work in the method itself.";

    private static final Set<String> HASH_ORDERED = Set.of(
            "java.util.HashMap",
            "java.util.HashSet",
            "java.util.Hashtable",
            "java.util.IdentityHashMap",
            "java.util.WeakHashMap",
            "java.util.concurrent.ConcurrentHashMap");

    private static final List<String> MUTATING_PREFIXES = List.of(
            "add",
            "put",
            "remove",
            "retain",
            "clear",
            "set",
            "replace",
            "compute",
            "merge",
            "sort",
            "poll",
            "pop",
            "push",
            "offer",
            "append",
            "insert",
            "delete",
            "increment",
            "decrement",
            "getAnd",
            "compareAnd",
            "weakCompare",
            "updateAnd",
            "accumulate",
            "lazySet",
            "drainTo",
            "take",
            "flip",
            "and",
            "or",
            "xor",
            "reset",
            "roll");

    private static final Set<String> STATIC_MUTATORS = Set.of(
            "sort",
            "parallelSort",
            "reverse",
            "shuffle",
            "swap",
            "fill",
            "rotate",
            "addAll",
            "copy",
            "replaceAll",
            "setAll",
            "parallelSetAll",
            "parallelPrefix");

    private JdkKnowledge() {}

    /** Why a replayed method must not make this call, as a phrase with its remedy; null if it may. */
    static @Nullable String hazard(String owner, String name, String descriptor) {
        String form = form(owner, name, descriptor);
        if (form == null) {
            return null;
        }
        String type = owner.substring(owner.lastIndexOf('/') + 1);
        return form.replace("%s", name.equals("<init>") ? "new " + type : type + "." + name);
    }

    static String console(String stream) {
        return IO.replace("%s", "System." + stream);
    }

    /** For a call on an object that outlives the method without being part of the state. */
    static @Nullable String hazardOutsideState(Class<?> owner, String field) {
        if (java.util.random.RandomGenerator.class.isAssignableFrom(owner)) {
            return CHANCE.replace("%s", "the generator in " + field);
        } else if (java.time.InstantSource.class.isAssignableFrom(owner)) {
            return CLOCK.replace("%s", field);
        }
        boolean stream = java.io.Closeable.class.isAssignableFrom(owner);
        return stream ? IO.replace("%s", field) : null;
    }

    static String identityHash(Class<?> owner) {
        return IDENTITY.replace("%s", "the identity hash code of " + owner.getSimpleName());
    }

    private static @Nullable String form(String owner, String name, String descriptor) {
        boolean noArguments = descriptor.startsWith("()");
        if (name.equals("printStackTrace") && noArguments) {
            return IO;
        } else if (!owner.startsWith("java")) {
            return null;
        } else if (name.equals("parallelStream") || name.equals("parallel")) {
            return THREADS;
        }
        return switch (owner) {
            case "java/lang/System" ->
                switch (name) {
                    case "currentTimeMillis", "nanoTime" -> CLOCK;
                    case "identityHashCode" -> IDENTITY;
                    case "arraycopy", "getLogger" -> null;
                    case "getenv", "getProperty", "getProperties", "lineSeparator" -> SETTING;
                    default -> IO;
                };
            case "java/lang/Math", "java/lang/StrictMath" -> when(name.equals("random"), CHANCE);
            case "java/util/UUID" -> when(name.equals("randomUUID"), CHANCE);
            case "java/util/Random", "java/util/SplittableRandom" -> when(name.equals("<init>") && noArguments, CHANCE);
            case "java/security/SecureRandom", "java/util/concurrent/ThreadLocalRandom" ->
                when(!name.startsWith("next"), CHANCE);
            case "java/util/random/RandomGenerator" -> when(name.equals("getDefault") || name.equals("of"), CHANCE);
            case "java/util/Collections" ->
                when(name.equals("shuffle") && descriptor.equals("(Ljava/util/List;)V"), CHANCE);
            case "java/time/Clock", "java/time/InstantSource" ->
                when(name.startsWith("system") || (name.startsWith("tick") && !name.equals("tick")), CLOCK);
            case "java/util/Date", "java/util/GregorianCalendar" -> when(name.equals("<init>") && noArguments, CLOCK);
            case "java/util/Calendar" -> when(name.equals("getInstance"), CLOCK);
            case "java/time/ZoneId" -> when(name.equals("systemDefault"), SETTING);
            case "java/util/TimeZone", "java/util/Locale" -> when(name.equals("getDefault"), SETTING);
            case "java/text/SimpleDateFormat" -> when(name.equals("<init>"), SETTING);
            case "java/lang/Integer", "java/lang/Long", "java/lang/Boolean" ->
                when(name.startsWith("get") && !noArguments, SETTING);
            case "java/lang/Class", "java/lang/ClassLoader" -> when(name.startsWith("getResource"), IO);
            case "java/io/PrintStream", "java/io/PrintWriter" ->
                when(
                        name.equals("<init>")
                                && (descriptor.startsWith("(Ljava/lang/String;")
                                        || descriptor.startsWith("(Ljava/io/File;")),
                        IO);
            case "java/lang/Runtime",
                    "java/lang/ProcessBuilder",
                    "java/lang/ProcessHandle",
                    "java/lang/IO",
                    "java/io/Console",
                    "java/io/RandomAccessFile",
                    "java/nio/file/Files" -> IO;
            case "java/net/URI",
                    "java/net/URLEncoder",
                    "java/net/URLDecoder",
                    "java/net/IDN",
                    "java/sql/Date",
                    "java/sql/Time",
                    "java/sql/Timestamp" -> null;
            case "java/lang/Thread",
                    "java/lang/ThreadLocal",
                    "java/util/Timer",
                    "java/util/concurrent/locks/LockSupport" -> THREADS;
            case "java/lang/Object" -> when(name.equals("wait"), THREADS);
            case "java/util/concurrent/TimeUnit" -> when(name.equals("sleep"), THREADS);
            default -> byPackage(owner, name, descriptor);
        };
    }

    private static @Nullable String byPackage(String owner, String name, String descriptor) {
        if (owner.endsWith("Exception")) {
            return null;
        } else if (owner.startsWith("java/time/")) {
            return when(
                    (name.equals("now") || name.equals("dateNow")) && !descriptor.startsWith("(Ljava/time/Clock;"),
                    CLOCK);
        } else if (owner.startsWith("java/util/concurrent/")) {
            return when(owner.contains("Executor") || owner.contains("ForkJoin") || name.endsWith("Async"), THREADS);
        }
        return when(
                startsWithAny(
                        owner,
                        List.of(
                                "java/io/File",
                                "java/net/",
                                "java/nio/channels/",
                                "java/sql/",
                                "javax/sql/",
                                "javax/net/",
                                "java/util/prefs/",
                                "java/lang/management/")),
                IO);
    }

    private static @Nullable String when(boolean condition, String form) {
        return condition ? form : null;
    }

    static boolean isLogging(String internalName) {
        return internalName.startsWith("java/lang/System$Logger")
                || startsWithAny(
                        internalName,
                        List.of(
                                "org/slf4j/",
                                "java/util/logging/",
                                "org/apache/logging/",
                                "org/apache/log4j/",
                                "org/apache/commons/logging/",
                                "org/jboss/logging/",
                                "com/google/common/flogger/"));
    }

    static boolean isHashOrdered(Class<?> type) {
        Class<?> base = type;
        while (base != null && !Types.isJdk(base)) {
            base = base.getSuperclass();
        }
        return base != null && HASH_ORDERED.contains(base.getName());
    }

    static boolean isContainer(Class<?> type) {
        return Iterable.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    }

    static boolean isSorted(Class<?> type) {
        return SortedSet.class.isAssignableFrom(type)
                || SortedMap.class.isAssignableFrom(type)
                || EnumSet.class == type
                || EnumMap.class == type;
    }

    /** Whether the class is a collection, or a way into one. */
    static boolean hasEntries(Class<?> type) {
        return isContainer(type) || Iterator.class.isAssignableFrom(type) || Map.Entry.class.isAssignableFrom(type);
    }

    static boolean isAtomic(Class<?> type) {
        return type.getPackageName().equals("java.util.concurrent.atomic");
    }

    static boolean mutatesReceiver(Class<?> owner, String name) {
        boolean builder = owner == StringBuilder.class || owner == StringBuffer.class;
        boolean mutable = hasEntries(owner)
                || builder
                || isAtomic(owner)
                || owner == BitSet.class
                || Date.class.isAssignableFrom(owner)
                || java.util.Calendar.class.isAssignableFrom(owner)
                || owner == ByteBuffer.class;
        return mutable
                && ((startsWithAny(name, MUTATING_PREFIXES) && !name.equals("order") && !name.startsWith("offset"))
                        || (builder && name.equals("reverse")));
    }

    /** The index of the argument that a static method changes, or -1. */
    static int mutatedArgument(Class<?> owner, String name) {
        if (owner == System.class) {
            return name.equals("arraycopy") ? 2 : -1;
        }
        return (owner == Collections.class || owner == Arrays.class) && STATIC_MUTATORS.contains(name) ? 0 : -1;
    }

    private static boolean startsWithAny(String text, List<String> prefixes) {
        for (String prefix : prefixes) {
            if (text.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}
