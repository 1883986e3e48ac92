package dev.plait.runtime;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import lombok.AccessLevel;
import lombok.EqualsAndHashCode;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Where an object's state is kept, and which moment it shows. */
@EqualsAndHashCode
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class View {
    private static final View LOCAL = new View(false, OptionalLong.empty(), null, Duration.ZERO);
    private static final View REMOTE = new View(true, OptionalLong.empty(), null, Duration.ZERO);

    /** Null if it is left open. */
    private final @Nullable Boolean remote;

    private final OptionalLong address;
    private final @Nullable Instant time;
    private final Duration staleness;

    /** The state lives in this client, and each read first catches up with the log. It is the default for a class. */
    public static View local() {
        return LOCAL;
    }

    /**
     * The state lives in a server, which runs each method that reads it. It is the default for the collections; a class
     * of your own has to be deployed first. An embedded store is its own server, so there this is a local view.
     */
    public static View remote() {
        return REMOTE;
    }

    /** The object as it was at an address from {@link Plait#address}. It is read-only, and no transaction moves it. */
    public static View at(long address) {
        if (address < 0) {
            throw new PlaitException("Address " + address + " is negative. Take one from Plait.address().");
        }
        return new View(null, OptionalLong.of(address), null, Duration.ZERO);
    }

    /**
     * Like {@link #at(long)}, with every write whose commit time is not after this. Those come from the sequencer's
     * clock, in milliseconds. A time that has not come yet means the moment of opening.
     */
    public static View at(Instant time) {
        return new View(null, OptionalLong.empty(), requireNonNull(time, "time"), Duration.ZERO);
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
        return new View(false, OptionalLong.empty(), null, bound);
    }

    /** The same moment, with the state in this client. */
    public View locally() {
        return new View(false, address, time, staleness);
    }

    /** The same moment, with the state in a server, unless this view already says that it is local. */
    public View preferRemote() {
        return remote == null ? new View(true, address, time, staleness) : this;
    }

    /** How far behind an accessor may be; zero unless this came from {@link #stale}. */
    public Duration staleness() {
        return staleness;
    }

    public boolean isRemote() {
        return remote != null && remote;
    }

    /** Whether it came from {@link #at}. */
    public boolean isHistorical() {
        return address.isPresent() || time != null;
    }

    /** The address that was given to {@link #at(long)}. */
    public OptionalLong address() {
        return address;
    }

    /** The time that was given to {@link #at(Instant)}. */
    public Optional<Instant> time() {
        return Optional.ofNullable(time);
    }

    @Override
    public String toString() {
        if (isHistorical()) {
            return "View.at(" + (time != null ? time : address.getAsLong()) + ")"
                    + (remote == null ? "" : remote ? ".preferRemote()" : ".locally()");
        }
        return !staleness.isZero() ? "View.stale(" + staleness + ")" : isRemote() ? "View.remote()" : "View.local()";
    }
}
