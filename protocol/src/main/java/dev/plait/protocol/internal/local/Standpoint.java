package dev.plait.protocol.internal.local;

import dev.plait.protocol.internal.entry.StreamPage;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a read of an object stands. Its stream has no entry between {@code tail} and {@code address}.
 *
 * @param recent gives the stream's entries after an address and up to {@code address}, if they are in memory; it is only
 *     for the node's loop, in the turn that made this
 */
public record Standpoint(long address, long tail, LongFunction<@Nullable StreamPage> recent) {
    /** For a node that may lack some of the stream. */
    public static Standpoint at(long address) {
        return new Standpoint(address, address, after -> null);
    }
}
