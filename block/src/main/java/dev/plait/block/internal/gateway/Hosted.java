package dev.plait.block.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.plait.block.internal.catalog.Row;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.share.Scheduler;
import dev.plait.block.internal.share.Tenant;
import dev.plait.block.internal.store.Change;
import dev.plait.block.internal.store.DeviceMedium;
import dev.plait.block.internal.store.Family;
import dev.plait.block.internal.store.Request;
import dev.plait.runtime.PlaitException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** A family that is open here. The control thread opens and closes it. */
@RequiredArgsConstructor
final class Hosted {
    final long id;
    final Core core;
    final Family family;

    /** Null if it is replicated. */
    final @Nullable DeviceMedium onDevice;

    private final Map<Long, Tenant> tenants = new HashMap<>();

    /** While it is being sent to another gateway, or is coming from one, the catalogue's changes wait. */
    volatile boolean leaving;

    boolean arriving;

    /** Which attempt at a migration has brought it. */
    long attempt;

    private @Nullable List<Integer> extents;

    Attachment.Port portFor(Row.Volume volume) {
        Tenant tenant = tenants.computeIfAbsent(volume.id(), unused -> new Tenant());
        tenant.share = volume.share();
        Scheduler scheduler = onDevice == null ? core.replicated() : core.local();
        return new Attachment.Port() {
            @Override
            public void submit(Request request) {
                if (request.kind == Request.Kind.FLUSH) {
                    family.submit(request);
                } else {
                    scheduler.submit(tenant, request, family::submit);
                }
            }

            /** Tools that copy a disk do not all flush at the end. */
            @Override
            public void close() {
                family.flush(status -> {});
            }

            @Override
            public boolean isLost(Row.Lineage lineage) {
                return onDevice == null && !family.isServing();
            }
        };
    }

    void refresh(Row.Volume volume) {
        Tenant tenant = tenants.get(volume.id());
        if (tenant != null) {
            tenant.share = volume.share();
        }
    }

    void start() {
        boolean incomplete = arriving;
        core.loop().execute(() -> family.start(incomplete));
    }

    /** Returns how many changes its journal has. */
    long checkAgainst(Row.Lineage lineage) {
        long version = core.get(family::version);
        if (version < lineage.applied()) {
            throw new PlaitException("Its journal is missing, or older than the catalogue.");
        }
        if (version > lineage.version()) {
            throw new PlaitException(
                    "Its journal is newer than the catalogue, which may have been rolled back or restored.");
        }
        return version;
    }

    /** Applies and commits what the catalogue has asked for. */
    void catchUp(Row.Lineage lineage) {
        int done = (int) (checkAgainst(lineage) - lineage.applied());
        List<Change> changes = lineage.pending().subList(done, lineage.pending().size());
        for (Change change : changes) {
            if (change instanceof Change.Drop drop) {
                tenants.remove(drop.volume());
            }
        }
        if (!lineage.pending().isEmpty()) {
            core.<Status>call(flushed -> {
                        changes.forEach(family::apply);
                        family.flush(flushed);
                    })
                    .check();
        }
    }

    private Status flush() {
        return core.call(family::flush);
    }

    synchronized void close(Status answer) {
        if (extents == null) {
            extents = core.call(done -> family.close(answer, done));
        }
    }

    /** Returns whether it had nothing left that could not be committed. */
    synchronized boolean commitAndClose() {
        boolean committed = extents != null || flush() == Status.OK;
        close(Status.CLOSED);
        return committed;
    }

    synchronized void erase(Status answer) {
        close(answer);
        if (onDevice != null) {
            onDevice.erase(requireNonNull(extents));
        }
    }
}
