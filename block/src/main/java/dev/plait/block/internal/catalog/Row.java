package dev.plait.block.internal.catalog;

import dev.plait.block.Access;
import dev.plait.block.Share;
import dev.plait.block.internal.store.Change;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import lombok.With;
import org.jspecify.annotations.Nullable;

/** The values of the {@link Catalog}. */
public sealed interface Row {
    /** Devices carry the store's id, so that none is ever judged by another store's catalogue. */
    record Settings(int format, long store, long nextId) implements Row {}

    /** Its tokens are keyed by their hashes. */
    @With
    record Volume(
            long id,
            long family,
            long sizeBytes,
            boolean snapshot,
            boolean guarded,
            Share share,
            @Nullable String origin,
            Map<String, Access> tokens)
            implements Row {}

    /**
     * A family of volumes. The gateways in it are ids, or 0.
     *
     * @param home the gateway whose device has a local family
     * @param owner the gateway that has claimed it, and not let go
     * @param applied how many changes the family's journal is known to have
     * @param pending the changes after those
     * @param movingTo where it is to migrate
     * @param moveProblem why the last migration failed, or nothing
     */
    @With
    record Lineage(
            long id,
            boolean replicated,
            int volumes,
            long home,
            long owner,
            long applied,
            List<Change> pending,
            long movingTo,
            String moveProblem)
            implements Row {
        public Lineage with(Change change) {
            return withPending(
                    Stream.concat(pending.stream(), Stream.of(change)).toList());
        }

        public long version() {
            return applied + pending.size();
        }
    }

    /**
     * A gateway, under the id of its device.
     *
     * @param key lets whoever can read the catalogue use any volume there
     * @param certificate what it shows under TLS, in Base64, or nothing
     */
    record Node(long id, String nbdAddress, String nativeAddress, long lease, String key, String certificate)
            implements Row {}
}
