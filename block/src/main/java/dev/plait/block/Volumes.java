package dev.plait.block;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.catalog.Catalog;
import dev.plait.block.internal.catalog.Row.Lineage;
import dev.plait.block.internal.catalog.Row.Node;
import dev.plait.block.internal.catalog.Row.Volume;
import dev.plait.block.internal.catalog.Tokens;
import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.net.Images;
import dev.plait.block.internal.net.Tls;
import dev.plait.block.internal.store.Change;
import dev.plait.block.internal.store.LogMedium;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import lombok.AccessLevel;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * A store's catalogue of block volumes. It is thread-safe. Calls block, and cannot be part of a transaction.
 *
 * <p>A change is recorded in the store. If a {@link Gateway} has the volume, the call returns once that has applied it;
 * otherwise the next gateway does so before it serves the volume.
 */
@RequiredArgsConstructor(access = AccessLevel.PRIVATE)
public final class Volumes {
    private static final int SECTOR_BYTES = 512;
    private static final long MAX_BYTES = 1L << 50;
    private static final int MAX_FAMILY = 4096;
    private static final int MAX_TOKENS = 4096;
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Plait plait;
    private final Catalog catalog;

    /** Where a volume's blocks are. */
    public enum Kind {
        /** On the device of the first gateway that serves it. */
        LOCAL,
        /** In the store's log, so that any gateway can take over. */
        REPLICATED
    }

    public static Volumes open(Plait plait) {
        return new Volumes(plait, new Catalog(plait));
    }

    /** Whether the store has a catalogue. Unlike {@link #open}, this writes nothing. */
    public static boolean exist(Plait plait) {
        return plait.describe(Catalog.NAME).isPresent();
    }

    /** It reads as zeroes, and takes space as it is written. The size is a multiple of 512, up to 1 PiB. */
    public void create(String name, long sizeBytes, Kind kind) {
        create(name, sizeBytes, kind, Share.DEFAULT, false);
    }

    /** A guarded volume is hidden from NBD clients, but for those that give its name as {@code NAME:TOKEN}. */
    public void create(String name, long sizeBytes, Kind kind, Share share, boolean guarded) {
        checkSize(sizeBytes);
        change(() -> {
            long id = catalog.newId();
            catalog.add(name, new Volume(id, id, sizeBytes, false, guarded, share, null, Map.of()));
            Lineage family = new Lineage(id, kind == Kind.REPLICATED, 1, 0, 0, 0, List.of(), 0, "");
            return catalog.request(family, new Change.Create(id, sizeBytes));
        });
    }

    /** In the order of their names. */
    public List<VolumeInfo> list() {
        Catalog.Listing listing = catalog.list();
        return listing.volumes().entrySet().stream()
                .map(entry -> {
                    Volume volume = entry.getValue();
                    Lineage family = requireNonNull(listing.families().get(volume.family()));
                    Node node = listing.gateways().get(family.replicated() ? family.owner() : family.home());
                    return new VolumeInfo(
                            entry.getKey(),
                            volume.sizeBytes(),
                            family.replicated(),
                            volume.snapshot(),
                            volume.guarded(),
                            volume.share(),
                            volume.origin(),
                            node == null ? null : node.nbdAddress());
                })
                .toList();
    }

    public VolumeInfo info(String name) {
        var unused = catalog.volume(name);
        return list().stream()
                .filter(volume -> volume.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new PlaitException("The volume '" + name + "' has just been removed."));
    }

    /** Clients see the new size when they next connect. */
    public void grow(String name, long sizeBytes) {
        resize(name, sizeBytes, false);
    }

    /** Like {@link #grow}, but it may also cut the volume short, at a multiple of 4,096. What lay beyond is lost. */
    public void resize(String name, long sizeBytes) {
        resize(name, sizeBytes, true);
    }

    private void resize(String name, long sizeBytes, boolean mayShrink) {
        checkSize(sizeBytes);
        change(() -> {
            Volume volume = catalog.volume(name);
            if (volume.snapshot()) {
                throw new PlaitException("'" + name + "' is a snapshot, and never changes. Clone it first.");
            }
            if (sizeBytes < volume.sizeBytes() && (!mayShrink || sizeBytes % Blocks.SIZE != 0)) {
                throw new PlaitException(
                        "'" + name + "' has " + volume.sizeBytes() + " bytes, and would lose those beyond " + sizeBytes
                                + ". To go ahead, ask to shrink it, to a multiple of 4,096.");
            }
            catalog.set(name, volume.withSizeBytes(sizeBytes));
            return catalog.request(catalog.family(volume.family()), new Change.Resize(volume.id(), sizeBytes));
        });
    }

    /** Makes a read-only volume with every write that the source acknowledged before this call. It copies nothing. */
    public void snapshot(String source, String name) {
        fork(source, name, true);
    }

    /** The same, but the new volume can be written. */
    public void clone(String source, String name) {
        fork(source, name, false);
    }

    private void fork(String source, String name, boolean snapshot) {
        requireNoTransaction();
        boolean changes = !catalog.volume(source).snapshot();
        Lineage wanted = plait.transact(() -> {
            Volume from = catalog.volume(source);
            Lineage family = catalog.family(from.family());
            // A local volume's gateway serves on without a lease, and would fork at some later moment.
            if (!from.snapshot()
                    && !family.replicated()
                    && family.owner() != 0
                    && catalog.live(family.owner()) == null) {
                throw catalog.absent(family.owner());
            }
            if (family.volumes() >= MAX_FAMILY) {
                throw new PlaitException(
                        MAX_FAMILY + " volumes share blocks with '" + source + "'. Remove some first.");
            }
            long id = catalog.newId();
            catalog.add(
                    name,
                    new Volume(
                            id,
                            family.id(),
                            from.sizeBytes(),
                            snapshot,
                            from.guarded(),
                            new Share(0, from.share().limit(), from.share().weight()),
                            source,
                            Map.of()));
            return catalog.request(family.withVolumes(family.volumes() + 1), new Change.Fork(from.id(), id));
        });
        Lineage left = await(wanted);
        // The same holds if the lease has ended during the wait.
        if (changes && left != null && !left.replicated() && left.owner() != 0) {
            removeIfPresent(name);
            throw catalog.absent(left.owner());
        }
    }

    /** Cuts its clients off. Its snapshots and clones stay as they are. */
    public void remove(String name) {
        requireNoTransaction();
        Lineage family = plait.collectionSupport().releasingSpace(() -> {
            Volume volume = catalog.volume(name);
            Lineage before = catalog.family(volume.family());
            catalog.removeVolume(name);
            return catalog.request(before.withVolumes(before.volumes() - 1), new Change.Drop(volume.id()));
        });
        await(family);
        if (family.volumes() == 0 && (family.replicated() || family.home() == 0)) {
            LogMedium.erase(plait, family.id());
            catalog.removeFamily(family.id());
        }
    }

    public void setShare(String name, Share share) {
        edit(name, volume -> volume.withShare(share));
    }

    /** Returns a new secret for this one volume. The catalogue keeps only its hash. */
    public String issueToken(String name, Access access) {
        String token = Tokens.create();
        editTokens(name, tokens -> {
            tokens.values()
                    .removeIf(old -> old.expires() != null && old.expires().isBefore(Instant.now()));
            if (tokens.size() >= MAX_TOKENS) {
                throw new PlaitException("'" + name + "' has " + MAX_TOKENS + " tokens. Revoke some first.");
            }
            tokens.put(Tokens.hash(token), access);
        });
        return token;
    }

    /** Narrows what a token allows, also for those who are using it. */
    public void restrictToken(String name, String token, Access access) {
        editTokens(name, tokens -> {
            if (!Tokens.isWithin(access, known(name, tokens.put(Tokens.hash(token), access)))) {
                throw new PlaitException("That would allow more than the token does. Issue a new one instead.");
            }
        });
    }

    /** Cuts off those who are using it. */
    public void revokeToken(String name, String token) {
        editTokens(name, tokens -> known(name, tokens.remove(Tokens.hash(token))));
    }

    public void revokeAllTokens(String name) {
        editTokens(name, Map::clear);
    }

    private static Access known(String name, @Nullable Access access) {
        if (access == null) {
            throw new PlaitException("'" + name + "' has no such token. It may have been revoked already.");
        }
        return access;
    }

    private void editTokens(String name, Consumer<Map<String, Access>> edit) {
        edit(name, volume -> {
            Map<String, Access> tokens = new LinkedHashMap<>(volume.tokens());
            edit.accept(tokens);
            return volume.withTokens(tokens);
        });
    }

    private void edit(String name, UnaryOperator<Volume> edit) {
        change(() -> {
            Volume volume = edit.apply(catalog.volume(name));
            catalog.set(name, volume);
            Lineage family = catalog.family(volume.family());
            return catalog.live(family.owner()) == null
                    ? family
                    : catalog.request(family, new Change.Notice(volume.id()));
        });
    }

    /** The NBD addresses of the gateways that are running. */
    public List<String> gateways() {
        return catalog.liveGateways().stream().map(Node::nbdAddress).sorted().toList();
    }

    /**
     * Moves a local volume, with its snapshots and clones, to one of the {@link #gateways}. Clients stay connected. It returns
     * when the move has ended; if this call is abandoned, the move goes on.
     */
    public void migrate(String name, String gateway) {
        requireNoTransaction();
        Node target = catalog.liveGateways().stream()
                .filter(node -> node.nbdAddress().equals(gateway.strip()))
                .findFirst()
                .orElseThrow(() -> new PlaitException(
                        "No gateway runs at " + gateway + ". Those that run are " + gateways() + "."));
        long id = catalog.volume(name).family();
        Lineage now = catalog.update(id, family -> {
            if (family.replicated()) {
                throw new PlaitException(
                        "'" + name + "' is replicated, and has nothing to move. Any gateway serves it.");
            }
            if (family.home() == 0 || family.home() == target.id()) {
                return family.movingTo() == 0 ? family.withHome(target.id()) : refuseSecondMove(name);
            }
            if (catalog.live(family.home()) == null) {
                throw catalog.absent(family.home());
            }
            return family.movingTo() == 0 || family.movingTo() == target.id()
                    ? family.withMovingTo(target.id()).withMoveProblem("")
                    : refuseSecondMove(name);
        });
        for (; now.movingTo() == target.id(); now = catalog.family(id)) {
            if (catalog.live(now.home()) == null) {
                throw new PlaitException(
                        "The gateway that has '" + name + "' has stopped. The move begins anew when it is back.");
            }
            sleep(20);
        }
        if (now.home() != target.id()) {
            throw new PlaitException("'" + name + "' stays where it was. " + now.moveProblem());
        }
    }

    private static Lineage refuseSecondMove(String name) {
        throw new PlaitException("'" + name + "' is migrating elsewhere. Try again when that has ended.");
    }

    /** Connects to the volume's gateway, or to any if it has none. Reading the catalogue takes the place of a token. */
    public VolumeClient connect(String name) {
        Lineage family = catalog.family(catalog.volume(name).family());
        Node node = catalog.live(family.replicated() ? family.owner() : family.home());
        if (node == null && family.home() != 0) {
            throw catalog.absent(family.home());
        }
        if (node == null) {
            node = catalog.liveGateways().stream()
                    .findFirst()
                    .orElseThrow(() -> new PlaitException("No gateway is running. Start one with `plait nbd`."));
        }
        return new VolumeClient(node.nativeAddress(), Tls.pinning(node.certificate()), name, node.key());
    }

    /** Makes a volume from a raw image or a disk, through a gateway. It gets its name once it is whole. */
    public void importImage(String name, Path image, Kind kind, Share share, boolean guarded) throws IOException {
        catalog.requireFree(name);
        try (FileChannel file = FileChannel.open(image)) {
            long length = file.size();
            if (length == 0) {
                throw new PlaitException(image + " is empty, or is a pipe. Give a file or a disk.");
            }
            String draft = "importing-" + Tokens.id();
            create(draft, (length + SECTOR_BYTES - 1) / SECTOR_BYTES * SECTOR_BYTES, kind, Share.DEFAULT, true);
            try {
                try (VolumeClient client = connect(draft)) {
                    Images.copyIn(file, length, client);
                }
                plait.transact(() -> {
                    catalog.add(name, catalog.volume(draft).withShare(share).withGuarded(guarded));
                    catalog.removeVolume(draft);
                });
            } finally {
                removeIfPresent(draft);
            }
        }
    }

    /** Writes the volume as it is now into an empty file, as a sparse raw image, through a gateway. */
    public void exportImage(String name, FileChannel image) throws IOException {
        String draft = "exporting-" + Tokens.id();
        boolean changes = !catalog.volume(name).snapshot();
        try {
            if (changes) {
                snapshot(name, draft);
            }
            try (VolumeClient client = connect(changes ? draft : name)) {
                Images.copyOut(client, image);
            }
        } finally {
            removeIfPresent(draft);
        }
    }

    private void removeIfPresent(String name) {
        if (catalog.find(name) != null) {
            remove(name);
        }
    }

    private static void checkSize(long bytes) {
        if (bytes <= 0 || bytes > MAX_BYTES || bytes % SECTOR_BYTES != 0) {
            throw new PlaitException("A volume cannot have " + bytes + " bytes. Give a multiple of 512, up to 1 PiB.");
        }
    }

    private void change(Supplier<Lineage> edit) {
        requireNoTransaction();
        await(plait.transact(edit::get));
    }

    private void requireNoTransaction() {
        if (plait.collectionSupport().currentTransaction() != null) {
            throw new PlaitException(
                    "A change to a volume waits for its gateway, and cannot be part of a transaction. Make it outside.");
        }
    }

    /** Waits until the family's owner has applied its changes, and returns null. If none can, it returns the family. */
    private @Nullable Lineage await(Lineage wanted) {
        long start = System.nanoTime();
        Lineage now = wanted;
        while (now != null && now.applied() < wanted.version()) {
            // What was asked for before a migration is applied before it begins.
            if (wanted.movingTo() != 0 || catalog.live(now.owner()) == null) {
                return now;
            }
            Duration waited = Duration.ofNanos(System.nanoTime() - start);
            if (waited.compareTo(PATIENCE) > 0) {
                throw new PlaitException(
                        "The change is recorded, but the volume's gateway has not applied it within a minute. See its log.");
            }
            sleep(Math.min(100, 1 + waited.toMillis() / 10));
            now = catalog.findFamily(wanted.id());
        }
        return null;
    }

    private static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PlaitException("The wait was interrupted. The change is recorded, and goes ahead.", e);
        }
    }
}
