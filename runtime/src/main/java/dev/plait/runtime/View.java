package dev.plait.runtime;

import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Where an object's state is kept, and which moment it shows. */
public final class View {
    private static final View LOCAL = new View(false, OptionalLong.empty(), Duration.ZERO);
    private static final View REMOTE = new View(true, OptionalLong.empty(), Duration.ZERO);

    private final boolean remote;
    private final OptionalLong address;
    private final Duration staleness;

    private View(boolean remote, OptionalLong address, Duration staleness) {
        this.remote = remote;
        this.address = address;
        this.staleness = staleness;
    }

    /** The state lives in this client, and each read first catches up with the log. This is the default. */
    public static View local() {
        return LOCAL;
    }

    /** The state lives in the server. This version has no such views, and refuses one at {@code open}. */
    public static View remote() {
        return REMOTE;
    }

    /** The object as it was at an address from {@link Plait#address}. It is read-only, and no transaction moves it. */
    public static View at(long address) {
        if (address < 0) {
            throw new PlaitException("Address " + address + " is negative. Take one from Plait.address().");
        }
        return new View(false, OptionalLong.of(address), Duration.ZERO);
    }

    /**
     * A local view whose accessors may miss what other clients wrote within the last {@code bound}, and in return ask
     * the store only once in that time. They never miss this client's own acknowledged writes, and never go backwards.
     * Transactions, snapshots and {@link MutatorAccessor}s are as exact as ever.
     */
    public static View stale(Duration bound) {
        if (bound.isNegative()) {
            throw new PlaitException("The staleness " + bound + " is negative. Give zero or more.");
        }
        return new View(false, OptionalLong.empty(), bound);
    }

    /** How far behind an accessor may be; zero unless this came from {@link #stale}. */
    public Duration staleness() {
        return staleness;
    }

    public boolean isRemote() {
        return remote;
    }

    /** The address of a historical view. */
    public OptionalLong address() {
        return address;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof View view
                && remote == view.remote
                && address.equals(view.address)
                && staleness.equals(view.staleness);
    }

    @Override
    public int hashCode() {
        return Objects.hash(remote, address, staleness);
    }

    @Override
    public String toString() {
        if (!staleness.isZero()) {
            return "View.stale(" + staleness + ")";
        }
        return address.isPresent() ? "View.at(" + address.getAsLong() + ")" : remote ? "View.remote()" : "View.local()";
    }
}
