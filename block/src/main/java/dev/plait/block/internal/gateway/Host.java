package dev.plait.block.internal.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.catalog.Catalog;
import dev.plait.block.internal.catalog.Row;
import dev.plait.block.internal.catalog.Row.Lineage;
import dev.plait.block.internal.catalog.Row.Node;
import dev.plait.block.internal.catalog.Tokens;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.DeviceMedium;
import dev.plait.block.internal.store.Family;
import dev.plait.block.internal.store.LogMedium;
import dev.plait.block.internal.store.Pool;
import dev.plait.objects.Lease;
import dev.plait.runtime.PlaitException;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the families that are open here in step with the catalogue. One control thread does all of it, and may block on the
 * store; no request for data ever waits for it.
 *
 * <p>A local family needs no lease: it is on a locked device, and only its gateway can give it away. So it is served while the
 * store is down. A replicated one is served only under the lease with which it was claimed.
 */
@Slf4j
@RequiredArgsConstructor
final class Host {
    private final Catalog catalog;
    private final Pool pool;
    private final List<Core> cores;
    private final Threads threads;
    private final Duration leaseTime;

    private final String key = Tokens.create();
    private final Map<Long, Hosted> open = new ConcurrentHashMap<>();
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile @Nullable Lease lease;
    private long store;
    private long nextId;
    private boolean outdated;

    Core coreOf(long family) {
        return cores.get((int) (family % cores.size()));
    }

    boolean hasKey(@Nullable String token) {
        return token != null && MessageDigest.isEqual(token.getBytes(UTF_8), key.getBytes(UTF_8));
    }

    <T> T onControlThread(Supplier<T> work) {
        try {
            return CompletableFuture.supplyAsync(work, threads.control).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } catch (RejectedExecutionException e) {
            throw new PlaitException("The gateway is stopping.", e);
        }
    }

    /** Returns false if the gateway is stopping. */
    boolean pause(long millis) {
        try {
            return !stopping.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Replays all that the device has, before anything may be written to it. */
    void recover() {
        Catalog.Listing listing = catalog.list();
        Set<Long> present = pool.unopened();
        store = listing.settings().store();
        nextId = present.stream().mapToLong(id -> id + 1).max().orElse(0);
        requireCurrent(listing.settings());
        for (long id : present) {
            Lineage lineage = listing.families().get(id);
            if (lineage == null || lineage.volumes() == 0) {
                pool.erase(id);
            }
        }
        List<Hosted> replayed = new ArrayList<>();
        for (Lineage lineage : listing.families().values()) {
            if (belongsHere(lineage)
                    && (present.contains(lineage.id()) || (lineage.home() == pool.id && lineage.applied() > 0))) {
                naming(listing, lineage, () -> {
                    Hosted hosted = openLocal(lineage.id());
                    hosted.arriving = lineage.home() != pool.id;
                    if (!hosted.arriving) {
                        hosted.checkAgainst(lineage);
                    }
                    replayed.add(hosted);
                });
            }
        }
        for (long id : pool.unopened()) {
            evict(openLocal(id), requireNonNull(listing.families().get(id)));
        }
        replayed.forEach(Hosted::start);
    }

    /** A catalogue that has gone back in time lacks volumes that exist, so nothing more is done on its word. */
    private void requireCurrent(Row.Settings settings) {
        outdated |= settings.store() != store || settings.nextId() < nextId;
        nextId = Math.max(nextId, settings.nextId());
        if (outdated) {
            throw new PlaitException(
                    "The device has volumes that are newer than the catalogue, which may have been rolled back or restored. Put the store back as it was and start the gateway anew, or use another device.");
        }
    }

    /** Erases the copy of a local family that the catalogue has elsewhere. A move adds a change, which only the new home has. */
    private void evict(Hosted hosted, Lineage lineage) {
        outdated |= lineage.home() == 0 || hosted.core.get(hosted.family::version) > lineage.version();
        requireCurrent(catalog.settings());
        drop(hosted, Status.MOVED);
    }

    private boolean belongsHere(Lineage lineage) {
        return lineage.volumes() > 0 && (lineage.home() == pool.id || lineage.movingTo() == pool.id);
    }

    /** Nothing says where a family's blocks are but its journal, so carrying on without it could overwrite them. */
    private static void naming(Catalog.Listing listing, Lineage lineage, Runnable recovery) {
        try {
            recovery.run();
        } catch (PlaitException e) {
            List<String> names = listing.volumes().entrySet().stream()
                    .filter(entry -> entry.getValue().family() == lineage.id())
                    .map(Map.Entry::getKey)
                    .toList();
            throw new PlaitException(
                    "The family of " + names + " cannot be opened. " + e.getMessage()
                            + " Nothing of it has been changed. To start without it, remove those volumes with `plait volume rm`.",
                    e);
        }
    }

    private Hosted openLocal(long id) {
        Core core = coreOf(id);
        DeviceMedium medium = pool.open(id, core.loop(), core.queue());
        Hosted hosted = new Hosted(id, core, new Family(id, core.loop(), medium), medium);
        open.put(id, hosted);
        return hosted;
    }

    private Hosted openReplicated(long id, Lease held) {
        Core core = coreOf(id);
        LogMedium medium =
                new LogMedium(catalog.plait, id, core.loop(), threads.readers, threads.waiters, held::isValid, () -> {
                    if (catalog.family(id).owner() != pool.id || !held.isValid()) {
                        throw new PlaitException("Another gateway has taken the volume over. Connect again.");
                    }
                });
        Hosted hosted = new Hosted(id, core, new Family(id, core.loop(), medium), null);
        open.put(id, hosted);
        return hosted;
    }

    /** Shows the catalogue that this gateway is alive, unless it has done so under a lease that lasts. */
    void announce(String nbdAddress, String nativeAddress, String certificate) {
        Lease last = lease;
        if (last == null || !last.isValid()) {
            Lease next = Lease.grant(catalog.plait, leaseTime);
            try {
                catalog.set(new Node(pool.id, nbdAddress, nativeAddress, next.id(), key, certificate));
            } catch (PlaitException e) {
                next.close();
                throw e;
            }
            lease = next;
        }
    }

    /**
     * Opens a family and brings it up to date, unless it is another gateway's.
     *
     * @param reviewed the version that all connections are known to obey
     */
    Optional<Hosted> claim(long id, long reviewed) {
        Lease held = lease;
        if (stopping.getCount() == 0 || held == null) {
            return Optional.empty();
        }
        requireCurrent(catalog.settings());
        Lineage lineage = catalog.update(id, family -> {
            if (!family.replicated()) {
                return family.home() == 0 || family.home() == pool.id
                        ? family.withHome(pool.id).withOwner(pool.id)
                        : family;
            }
            return held.isValid() && catalog.live(family.owner()) == null ? family.withOwner(pool.id) : family;
        });
        if (lineage.owner() != pool.id || (lineage.replicated() && !held.isValid())) {
            return Optional.empty();
        }
        Hosted hosted = open.get(id);
        if (hosted != null && lineage.replicated() && !hosted.family.isServing()) {
            drop(hosted, Status.CLOSED);
            hosted = null;
        }
        if (hosted == null) {
            hosted = lineage.replicated() ? openReplicated(id, held) : openNew(lineage);
            hosted.start();
        } else if (hosted.arriving) {
            hosted.arriving = false;
            hosted.core.loop().execute(hosted.family::stay);
        }
        if (!hosted.leaving) {
            hosted.catchUp(lineage);
            if (reviewed > lineage.applied()) {
                catalog.acknowledge(id, reviewed);
            }
        }
        return Optional.of(hosted);
    }

    /** One that has no room here is left for any gateway to take. */
    private Hosted openNew(Lineage lineage) {
        try {
            return openLocal(lineage.id());
        } catch (PlaitException e) {
            var unused = catalog.update(
                    lineage.id(),
                    family -> family.applied() == 0 ? family.withHome(0).withOwner(0) : family);
            throw e;
        }
    }

    /** Makes room for a family that is to migrate here, in place of what an earlier attempt has left. */
    Hosted expect(long id, long attempt) {
        Lineage lineage = catalog.family(id);
        if (lineage.movingTo() != pool.id || lineage.home() == pool.id) {
            throw new PlaitException("The catalogue has no such migration.");
        }
        Hosted earlier = open.get(id);
        if (earlier != null) {
            // A greeting that was held up must not erase the copy for which the source is about to give up its own.
            if (earlier.attempt > attempt) {
                throw new PlaitException("A later attempt at this migration has begun.");
            }
            drop(earlier, Status.MOVED);
        }
        Hosted hosted = openLocal(id);
        hosted.arriving = true;
        hosted.attempt = attempt;
        hosted.start();
        return hosted;
    }

    private void drop(Hosted hosted, Status answer) {
        open.remove(hosted.id);
        hosted.erase(answer);
    }

    /** One family's trouble does not hold up the others. */
    void reconcile(Catalog.Listing listing) {
        requireCurrent(listing.settings());
        listing.volumes().values().forEach(volume -> {
            Hosted hosted = open.get(volume.family());
            if (hosted != null) {
                hosted.refresh(volume);
            }
        });
        for (Hosted hosted : List.copyOf(open.values())) {
            Lineage lineage = listing.families().get(hosted.id);
            if (lineage == null || lineage.volumes() == 0) {
                drop(hosted, Status.CLOSED);
            } else if (lineage.replicated() && (lineage.owner() != pool.id || !hosted.family.isServing())) {
                drop(hosted, Status.CLOSED);
            } else if (!lineage.replicated() && !belongsHere(lineage)) {
                evict(hosted, lineage);
            }
        }
        for (Lineage lineage : listing.families().values()) {
            try {
                reconcile(lineage);
            } catch (PlaitException e) {
                log.warn("Family {} of volumes could not be brought up to date. {}", lineage.id(), e.getMessage());
            }
        }
    }

    private void reconcile(Lineage lineage) {
        boolean own = lineage.replicated() ? lineage.owner() == pool.id : lineage.home() == pool.id;
        if (lineage.volumes() == 0) {
            if (lineage.replicated() && (own || catalog.live(lineage.owner()) == null)) {
                LogMedium.erase(catalog.plait, lineage.id());
                catalog.removeFamily(lineage.id());
            } else if (own) {
                catalog.removeFamily(lineage.id());
            }
            return;
        }
        if (own
                && (!lineage.pending().isEmpty()
                        || lineage.owner() == 0
                        || lineage.movingTo() != 0
                        || isArriving(lineage))) {
            claim(lineage.id(), lineage.version()).ifPresent(hosted -> {
                if (lineage.movingTo() != 0 && !hosted.leaving) {
                    hosted.leaving = true;
                    threads.waiters.execute(new Migration(catalog, this, hosted, pool.id, lineage.movingTo()));
                }
            });
        }
    }

    private boolean isArriving(Lineage lineage) {
        Hosted hosted = open.get(lineage.id());
        return hosted != null && hosted.arriving;
    }

    void beginStop() {
        stopping.countDown();
    }

    /** Commits and closes all families, and returns whether every one could be committed. */
    boolean closeAll() {
        boolean committed = true;
        for (Hosted hosted : open.values()) {
            committed &= hosted.commitAndClose();
        }
        return committed;
    }

    /** Lets go, so that others need not wait for the lease to end. */
    void resign() {
        Lease last = lease;
        if (last == null) {
            return;
        }
        try (last) {
            for (Lineage lineage : catalog.list().families().values()) {
                if (lineage.owner() == pool.id) {
                    var unused = catalog.update(
                            lineage.id(), family -> family.owner() == pool.id ? family.withOwner(0) : family);
                }
            }
        }
    }
}
