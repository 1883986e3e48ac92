package dev.plait.block.internal.gateway;

import dev.plait.block.internal.catalog.Catalog;
import dev.plait.block.internal.catalog.Row.Lineage;
import dev.plait.block.internal.catalog.Row.Node;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.net.Exports;
import dev.plait.block.internal.net.Link;
import dev.plait.block.internal.net.Tls;
import dev.plait.block.internal.net.Wire;
import dev.plait.block.internal.store.Change;
import dev.plait.block.internal.store.Family;
import dev.plait.block.internal.store.Request;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;

/**
 * Sends a local family to another gateway while it is in use: all of it, then what has changed meanwhile, and the last of
 * that with requests held. The catalogue's entry is the moment of the move. Before it, a failure of either gateway leaves the
 * family where it was; after it, the other has committed everything.
 */
@Slf4j
@RequiredArgsConstructor
final class Migration implements Runnable {
    private static final int LAST_BLOCKS = 1024;

    /** Writers that outrun the copy are held once it has sent this many times what there was at first. */
    private static final int MAX_PASSES = 3;

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Catalog catalog;
    private final Host host;
    private final Hosted hosted;
    private final long source;
    private final long target;

    private record Parcel(Status status, ByteBuf bytes) {}

    @Override
    public void run() {
        String problem = "";
        try {
            copy();
        } catch (RuntimeException e) {
            problem = e instanceof PlaitException ? String.valueOf(e.getMessage()) : e.toString();
        }
        // Until the store has said which way it went, the family can neither be written here nor given up.
        do {
            try {
                settle(problem);
                return;
            } catch (PlaitException e) {
                log.warn("A migration waits for the store. {}", e.getMessage());
            }
        } while (host.pause(1000));
    }

    private void copy() {
        Node node = catalog.live(target);
        if (node == null) {
            throw new PlaitException("The other gateway is not running.");
        }
        Core core = hosted.core;
        Family family = hosted.family;
        Link link = Link.open(
                core.netty(),
                node.nativeAddress(),
                Tls.pinning(node.certificate()),
                Wire.FOR_MIGRATION,
                hosted.id + "/" + catalog.plait.address(),
                node.key(),
                PATIENCE);
        try {
            long unsent = core.get(() -> {
                family.depart();
                return family.unsentBlocks();
            });
            long parcels = MAX_PASSES * (1 + unsent / Family.PARCEL_BLOCKS);
            do {
                unsent = sendParcel(link);
            } while (unsent > LAST_BLOCKS && --parcels > 0);
            // This leaves little for the commit that writers wait for.
            send(link, Request.Kind.FLUSH.code, Unpooled.EMPTY_BUFFER);
            core.<Status>call(held -> family.hold(() -> held.accept(Status.OK))).check();
            do {
                unsent = sendParcel(link);
            } while (unsent > 0);
            send(link, Request.Kind.FLUSH.code, Unpooled.EMPTY_BUFFER);
        } finally {
            link.close();
        }
    }

    private long sendParcel(Link link) {
        Parcel parcel =
                hosted.core.call(done -> hosted.family.pack((status, bytes) -> done.accept(new Parcel(status, bytes))));
        parcel.status.check();
        send(link, Wire.PARCEL, parcel.bytes);
        return hosted.core.get(hosted.family::unsentBlocks);
    }

    private void send(Link link, int kind, ByteBuf payload) {
        Status answer = hosted.core.call(done -> {
            var timer = hosted.core.netty().schedule(link::close, PATIENCE.toSeconds(), TimeUnit.SECONDS);
            link.call(kind, 0, 0, 0, payload, (status, unused) -> {
                timer.cancel(false);
                done.accept(status);
            });
        });
        if (answer != Status.OK) {
            throw new PlaitException(
                    answer == Status.CLOSED ? "The other gateway has gone, or does not answer." : answer.message);
        }
    }

    /** It may be repeated. The control thread runs it, so that no older listing is acted on afterwards. */
    private void settle(String problem) {
        var unused = host.onControlThread(() -> {
            if (catalog.findFamily(hosted.id) == null) {
                return false;
            }
            Lineage settled = catalog.update(hosted.id, family -> {
                if (family.home() != source || family.movingTo() != target) {
                    return family;
                }
                Lineage ended = family.withMovingTo(0).withMoveProblem(problem);
                return problem.isEmpty()
                        ? ended.withHome(target).withOwner(target).with(new Change.Notice(0))
                        : ended;
            });
            if (settled.home() == source) {
                hosted.core.loop().execute(hosted.family::stay);
                hosted.leaving = false;
            } else {
                hosted.close(Status.MOVED);
            }
            return true;
        });
    }

    /** The other end. What an attempt leaves behind goes when the catalogue no longer expects the family here. */
    static Exports.Arrival arrival(Hosted hosted) {
        return new Exports.Arrival() {
            @Override
            public EventLoop loop() {
                return hosted.core.netty();
            }

            @Override
            public void unpack(ByteBuf parcel, Consumer<Status> done) {
                hosted.family.unpack(parcel, done);
            }

            @Override
            public void flush(Consumer<Status> done) {
                hosted.family.flush(done);
            }

            @Override
            public void onEnd(Runnable listener) {}

            @Override
            public void close() {}
        };
    }
}
