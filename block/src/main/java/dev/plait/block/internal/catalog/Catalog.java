package dev.plait.block.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.catalog.Row.Lineage;
import dev.plait.block.internal.catalog.Row.Node;
import dev.plait.block.internal.catalog.Row.Settings;
import dev.plait.block.internal.catalog.Row.Volume;
import dev.plait.block.internal.store.Change;
import dev.plait.objects.Lease;
import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Watch;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The directory of volumes, in one shared map. It never tells a gateway to forget data by leaving something out: each
 * family has a numbered list of {@link Change}s, which its owner works off. Methods join the thread's transaction.
 *
 * <pre>
 * settings       Settings
 * volume/NAME    Volume
 * family/ID      Lineage
 * gateway/ID     Node
 * </pre>
 */
public final class Catalog {
    public static final String NAME = "plait.volumes";

    private static final int FORMAT = 1;
    private static final int MAX_PENDING = 4096;
    private static final String SETTINGS = "settings";
    private static final String VOLUMES = "volume/";
    private static final String FAMILIES = "family/";
    private static final String GATEWAYS = "gateway/";

    public final Plait plait;
    private final SharedSortedMap<String, Row> rows;

    /** All of it, at one moment. */
    public record Listing(
            Settings settings,
            SortedMap<String, Volume> volumes,
            Map<Long, Lineage> families,
            Map<Long, Node> gateways) {}

    public Catalog(Plait plait) {
        this.plait = plait;
        rows = SharedSortedMap.open(plait, NAME, String.class, Row.class);
        if (!rows.containsKey(SETTINGS)) {
            rows.putIfAbsent(SETTINGS, new Settings(FORMAT, Tokens.id(), 1));
        }
        if (settings().format() != FORMAT) {
            throw new PlaitException("The volumes in this store have format "
                    + settings().format() + ", and this Plait reads " + FORMAT + ". Upgrade Plait.");
        }
    }

    public Settings settings() {
        return (Settings) requireNonNull(rows.get(SETTINGS), SETTINGS);
    }

    public long newId() {
        Settings settings = settings();
        rows.set(SETTINGS, new Settings(FORMAT, settings.store(), settings.nextId() + 1));
        return settings.nextId();
    }

    public Listing list() {
        Settings settings = null;
        SortedMap<String, Volume> volumes = new TreeMap<>();
        Map<Long, Lineage> families = new TreeMap<>();
        Map<Long, Node> gateways = new TreeMap<>();
        for (Map.Entry<String, Row> entry : rows.entrySet()) {
            if (entry.getValue() instanceof Volume volume) {
                volumes.put(entry.getKey().substring(VOLUMES.length()), volume);
            } else if (entry.getValue() instanceof Lineage family) {
                families.put(family.id(), family);
            } else if (entry.getValue() instanceof Node node) {
                gateways.put(node.id(), node);
            } else {
                settings = (Settings) entry.getValue();
            }
        }
        return new Listing(requireNonNull(settings, SETTINGS), volumes, families, gateways);
    }

    public Watch watch(Runnable onChange) {
        return rows.watch(event -> onChange.run());
    }

    public @Nullable Volume find(String name) {
        return (Volume) rows.get(VOLUMES + name);
    }

    public Volume volume(String name) {
        Volume volume = find(name);
        if (volume == null) {
            throw new PlaitException("There is no volume '" + name + "'. `plait volume ls` shows those that exist.");
        }
        return volume;
    }

    public void set(String name, Volume volume) {
        rows.set(VOLUMES + name, volume);
    }

    public void add(String name, Volume volume) {
        requireFree(name);
        set(name, volume);
    }

    public void requireFree(String name) {
        if (name.isEmpty()
                || name.getBytes(UTF_8).length > 255
                || !UTF_8.newEncoder().canEncode(name)
                || name.chars().anyMatch(c -> c == ':' || Character.isISOControl(c))) {
            throw new PlaitException(
                    "'" + name + "' cannot name a volume. Take 1 to 255 bytes, without colons or control characters.");
        }
        if (find(name) != null) {
            throw new PlaitException("The volume '" + name + "' exists. Choose another name, or remove it first.");
        }
    }

    public void removeVolume(String name) {
        rows.remove(VOLUMES + name);
    }

    public @Nullable Lineage findFamily(long id) {
        return (Lineage) rows.get(FAMILIES + id);
    }

    public Lineage family(long id) {
        Lineage family = findFamily(id);
        if (family == null) {
            throw new PlaitException("The volume has been removed.");
        }
        return family;
    }

    public void set(Lineage family) {
        rows.set(FAMILIES + family.id(), family);
    }

    /** Changes a family's row in a transaction, and returns it. */
    public Lineage update(long id, UnaryOperator<Lineage> edit) {
        return plait.transact(() -> {
            Lineage before = family(id);
            Lineage after = edit.apply(before);
            if (!after.equals(before)) {
                set(after);
            }
            return after;
        });
    }

    public void removeFamily(long id) {
        var unused = plait.collectionSupport().releasingSpace(() -> rows.remove(FAMILIES + id) != null);
    }

    /** Adds a change for the owner, and returns the family with it. */
    public Lineage request(Lineage family, Change change) {
        // Only the home can end a migration, and it may be unable to start until the volume is gone.
        if (family.movingTo() != 0
                && !(change instanceof Change.Notice)
                && !(change instanceof Change.Drop && live(family.home()) == null)) {
            throw new PlaitException("The volume is migrating. Try again when that has ended.");
        }
        if (family.pending().size() >= MAX_PENDING) {
            throw new PlaitException(MAX_PENDING
                    + " changes to the volume wait for a gateway. Attach it once, so that one applies them.");
        }
        Lineage next = family.with(change);
        set(next);
        return next;
    }

    /** Notes that the family's journal has this many changes. */
    public void acknowledge(long id, long version) {
        var unused = plait.collectionSupport()
                .releasingSpace(() -> update(
                        id,
                        family -> version <= family.applied()
                                ? family
                                : family.withApplied(version)
                                        .withPending(List.copyOf(family.pending()
                                                .subList(
                                                        (int) (version - family.applied()),
                                                        family.pending().size())))));
    }

    public void set(Node node) {
        rows.set(GATEWAYS + node.id(), node);
    }

    public @Nullable Node gateway(long id) {
        return (Node) rows.get(GATEWAYS + id);
    }

    /** The gateway, if its lease lasts. */
    public @Nullable Node live(long id) {
        Node node = id == 0 ? null : gateway(id);
        return node != null && Lease.isAlive(plait, node.lease()) ? node : null;
    }

    public List<Node> liveGateways() {
        return rows.subMap(GATEWAYS, GATEWAYS + "~").values().stream()
                .map(Node.class::cast)
                .filter(node -> Lease.isAlive(plait, node.lease()))
                .toList();
    }

    public PlaitException absent(long gateway) {
        Node node = gateway(gateway);
        return new PlaitException(
                "The volume is on the gateway" + (node == null ? "" : " that was at " + node.nbdAddress())
                        + ", which is not running or cannot reach the store. Start it with `plait nbd`.");
    }
}
