package dev.plait.protocol.internal.layout;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;

/**
 * The log is cut twice: into stripes by address, and into partitions by stream. Either cut alone holds every entry. A
 * stripe or a partition is a <em>shard</em>, and a set of shards is a bit mask. The counts are part of the format.
 */
public final class Shards {
    /** Few, since a cluster stops if every replica of any one stripe is lost. */
    public static final int STRIPES = 8;

    public static final int COUNT = 32;
    public static final long ALL = (1L << COUNT) - 1;
    public static final long ALL_STRIPES = (1L << STRIPES) - 1;
    public static final long ALL_PARTITIONS = ALL & ~ALL_STRIPES;

    private Shards() {}

    public static long ofAddress(long address) {
        return 1L << Math.floorMod(address, STRIPES);
    }

    /** An object's side streams, {@code object.ROLE:NAME}, lie with {@code object:NAME}, so that one node has them all. */
    public static long ofStream(String stream) {
        String home = stream.startsWith("object.") ? "object:" + stream.substring(stream.indexOf(':') + 1) : stream;
        return 1L << (STRIPES + Math.floorMod(KeyHash.hashStream(home), COUNT - STRIPES));
    }

    /** A trim belongs to every shard, since any log unit may hold entries that it releases. */
    public static long of(Entry entry) {
        long shards = ofAddress(entry.address());
        for (Part part : entry.parts()) {
            shards |= part.kind() == Part.Kind.TRIM ? ALL : ofStream(part.stream());
        }
        return shards;
    }

    /** The shards that can be rebuilt from these. */
    public static long derivableFrom(long shards) {
        return (shards & ALL_STRIPES) == ALL_STRIPES || (shards & ALL_PARTITIONS) == ALL_PARTITIONS ? ALL : shards;
    }

    public static boolean contains(long shards, int shard) {
        return (shards >>> shard & 1) != 0;
    }
}
