package dev.plait.benchmarks.internal.compare;

import java.io.IOException;
import java.util.List;
import java.util.Set;

/** A store that can be compared. Those that need jars of their own are found through {@link java.util.ServiceLoader}. */
public interface Contestant {
    String label();

    /** Whether it syncs a write before it acknowledges it. */
    default boolean isDurable() {
        return true;
    }

    default Set<Work> unsupported() {
        return Set.of();
    }

    /** Fetches what it needs and starts its nodes, which need not serve yet. */
    Client start(Site site) throws IOException, InterruptedException;

    /**
     * How to call it.
     *
     * @param rows a public class that implements {@code Rows}, whose constructor takes the address
     */
    record Client(String rows, String address, String classPath, List<String> jvmOptions) {
        public Client(String rows, String address) {
            this(rows, address, System.getProperty("java.class.path"), List.of());
        }
    }
}
