package dev.plait.block.internal.share;

import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.Request;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one loop, whose request goes to the device next. Reservations are served first. What they leave of the
 * {@link Ceiling} goes round by deficit round robin, and only a window of it is on the device at once, so that a reserved
 * request never stands behind a long queue. The window narrows while a busy volume falls behind its reservation even so, as it
 * does when the processors give out before the device.
 *
 * <p>Loops book their turns in proportion to the weights that wait on them, so weights hold between loops too.
 */
@RequiredArgsConstructor
public final class Scheduler {
    static final int WINDOW = 64;

    private static final int NARROW_WINDOW = 8;
    private static final int UNIT_BYTES = 32 << 10;
    private static final int ROUNDS_PER_SECOND = 250;

    private final Loop loop;
    private final Ceiling ceiling;

    /** If not, all volumes stand in one line. */
    private final boolean fair;

    private final Tenant everybody = new Tenant();

    /** The tenants that have something waiting. */
    private final ArrayDeque<Tenant> round = new ArrayDeque<>();

    private int sharedRunning;
    private long narrowUntil = Long.MIN_VALUE;
    private long credit;
    private long creditAt = Long.MIN_VALUE;
    private long publishedWeight;
    private long timerAt = Long.MAX_VALUE;
    private boolean pumping;
    private boolean again;

    public void submit(Tenant volume, Request request, Consumer<Request> target) {
        ceiling.noteUse(volume, loop.nanoTime());
        Tenant tenant = fair ? volume : everybody;
        if (tenant.queue.isEmpty()) {
            round.add(tenant);
        }
        boolean transfers = request.kind != Request.Kind.DISCARD && request.kind != Request.Kind.MAP;
        long bytes = transfers ? Math.min(request.length, 1L << 32) : 0;
        tenant.queue.add(new Tenant.Job(request, (int) Math.max(1, (bytes + UNIT_BYTES - 1) / UNIT_BYTES), target));
        pump();
    }

    /** A request may end, and another arrive, while one is being started. */
    private void pump() {
        again = true;
        if (pumping) {
            return;
        }
        pumping = true;
        try {
            while (again && !round.isEmpty()) {
                again = false;
                long now = loop.nanoTime();
                serveReservations(now);
                serveRound(now);
                setTimer(now);
            }
            if (round.isEmpty()) {
                publish(0);
            }
        } finally {
            pumping = false;
        }
    }

    private void serveReservations(long now) {
        for (Tenant tenant = nextReserved(now); tenant != null; tenant = nextReserved(now)) {
            int cost = tenant.queue.element().cost();
            // One with few requests under way is behind only because it asks for less.
            if (tenant.running >= NARROW_WINDOW && tenant.reservedAt < now - Ceiling.BURST_NANOS / 2) {
                narrowUntil = now + Ceiling.BURST_NANOS;
            }
            tenant.reservedAt = after(tenant.reservedAt, cost, tenant.share.reservation(), now);
            ceiling.charge(cost, now);
            start(tenant, false, now);
        }
    }

    private @Nullable Tenant nextReserved(long now) {
        Tenant next = null;
        for (Tenant tenant : round) {
            if (reservedFrom(tenant) <= now && (next == null || tenant.reservedAt < next.reservedAt)) {
                next = tenant;
            }
        }
        return next;
    }

    private static long reservedFrom(Tenant tenant) {
        return tenant.share.reservation() == 0 || tenant.running >= WINDOW
                ? Long.MAX_VALUE
                : Math.max(tenant.reservedAt, tenant.allowedAt);
    }

    private void serveRound(long now) {
        for (int limited = 0; limited < round.size(); ) {
            Tenant tenant = round.element();
            int cost = tenant.queue.element().cost();
            if (tenant.allowedAt > now || !hasRoom(tenant, now)) {
                round.add(round.remove());
                limited++;
            } else if (tenant.deficit < cost) {
                tenant.deficit += tenant.share.weight();
                round.add(round.remove());
                limited = 0;
            } else if (spend(cost, now)) {
                tenant.deficit -= cost;
                start(tenant, true, now);
                limited = 0;
            } else {
                return;
            }
        }
    }

    /** A volume may always have one request, since the window can be full of another's that are held or take long. */
    private boolean hasRoom(Tenant tenant, long now) {
        return sharedRunning < (now < narrowUntil ? NARROW_WINDOW : WINDOW) || tenant.running == 0;
    }

    private boolean spend(int cost, long now) {
        if (!ceiling.binds(now)) {
            return true;
        }
        if (credit <= 0 && creditAt <= now) {
            long weight = round.stream()
                    .filter(tenant -> tenant.allowedAt <= now)
                    .mapToLong(tenant -> tenant.share.weight())
                    .sum();
            publish(weight);
            long all = Math.max(1, ceiling.waitingWeight.get());
            long turn = Math.max(1, ceiling.perSecond * weight / all / ROUNDS_PER_SECOND) - credit;
            creditAt = ceiling.book(turn, now);
            credit += turn;
        }
        if (creditAt > now) {
            return false;
        }
        credit -= cost;
        return true;
    }

    private void publish(long weight) {
        if (weight != publishedWeight) {
            ceiling.waitingWeight.addAndGet(weight - publishedWeight);
            publishedWeight = weight;
        }
    }

    private static long after(long previous, int cost, int perSecond, long now) {
        return perSecond == 0
                ? Long.MIN_VALUE
                : Math.max(previous, now - Ceiling.BURST_NANOS) + cost * 1_000_000_000L / perSecond;
    }

    private void start(Tenant tenant, boolean shared, long now) {
        Tenant.Job job = tenant.queue.remove();
        if (tenant.queue.isEmpty()) {
            round.remove(tenant);
            tenant.deficit = 0;
        }
        tenant.allowedAt = after(tenant.allowedAt, job.cost(), tenant.share.limit(), now);
        // However large it is, it leaves room for others.
        int size = Math.min(job.cost(), WINDOW / 4);
        tenant.running += size;
        sharedRunning += shared ? size : 0;
        Consumer<Status> done = job.request().done;
        job.request().done = status -> {
            tenant.running -= size;
            sharedRunning -= shared ? size : 0;
            done.accept(status);
            pump();
        };
        job.target().accept(job.request());
    }

    private void setTimer(long now) {
        long next = Long.MAX_VALUE;
        for (Tenant tenant : round) {
            next = Math.min(next, reservedFrom(tenant));
            if (hasRoom(tenant, now)) {
                next = Math.min(next, Math.max(tenant.allowedAt, ceiling.binds(now) ? creditAt : now));
            }
        }
        if (next < timerAt) {
            long at = Math.max(next, now);
            timerAt = at;
            loop.later(at - now, () -> {
                timerAt = timerAt == at ? Long.MAX_VALUE : timerAt;
                pump();
            });
        }
    }
}
