package dev.plait.runtime;

import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Where an object's state is kept, and which moment it shows. */
public final class View {
    private static final View LOCAL = new View(false, OptionalLong.empty());
    private static final View REMOTE = new View(true, OptionalLong.empty());

    private final boolean remote;
    private final OptionalLong address;

    private View(boolean remote, OptionalLong address) {
        this.remote = remote;
        this.address = address;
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
        return new View(false, OptionalLong.of(address));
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
        return other instanceof View view && remote == view.remote && address.equals(view.address);
    }

    @Override
    public int hashCode() {
        return Objects.hash(remote, address);
    }

    @Override
    public String toString() {
        return address.isPresent() ? "View.at(" + address.getAsLong() + ")" : remote ? "View.remote()" : "View.local()";
    }
}
