package dev.plait.block.internal.gateway;

import dev.plait.block.internal.catalog.Row;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.net.Exports;
import dev.plait.block.internal.store.Request;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * A connection's use of a volume, which is served here or by another gateway. When the volume moves, the requests that come
 * back wait, and go to its new place in their old order. It belongs to the loop of the volume's family.
 */
@Slf4j
final class Attachment implements Exports.Attached {
    final Exports.Ticket ticket;
    final Row.Volume volume;
    private final EventLoop loop;
    private final Switchboard switchboard;
    private final TreeMap<Long, Runnable> parked = new TreeMap<>();

    /** The control thread sets it. */
    volatile Exports.Export export;

    private volatile Port port;
    private volatile boolean ended;
    private Runnable onEnd = () -> {};
    private long sequence;
    private int running;
    private boolean seeking;

    /** Where requests go. */
    interface Port {
        void submit(Request request);

        void close();

        /** Whether writes that were not flushed may be gone. The control thread asks. */
        boolean isLost(Row.Lineage lineage);
    }

    Attachment(
            Switchboard switchboard,
            Exports.Ticket ticket,
            Row.Volume volume,
            Exports.Export export,
            EventLoop loop,
            Port port) {
        this.switchboard = switchboard;
        this.ticket = ticket;
        this.volume = volume;
        this.export = export;
        this.loop = loop;
        this.port = port;
    }

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public Exports.Export export() {
        return export;
    }

    @Override
    public void onEnd(Runnable listener) {
        onEnd = listener;
    }

    @Override
    public void submit(Request request) {
        if (!loop.inEventLoop()) {
            throw new IllegalStateException("The connection has not moved to its volume's loop.");
        }
        if (!request.isWellFormed()) {
            request.done.accept(Status.INVALID);
            return;
        }
        request.volume = volume.id();
        send(sequence++, request, request.done);
    }

    private void send(long number, Request request, Consumer<Status> done) {
        if (ended) {
            onEnd.run();
            done.accept(Status.CLOSED);
        } else if (request.kind.changes && export.readOnly()) {
            done.accept(Status.READ_ONLY);
        } else if (seeking || !parked.isEmpty()) {
            parked.put(number, () -> send(number, request, done));
        } else {
            running++;
            request.done = status -> onAnswer(number, request, done, status);
            port.submit(request);
        }
    }

    private void onAnswer(long number, Request request, Consumer<Status> done, Status status) {
        running--;
        if (status == Status.MOVED && !ticket.forwarded()) {
            parked.put(number, () -> send(number, request, done));
        } else {
            // A client that is cut off connects again and repeats the request. One that gets an error gives up.
            if (status == Status.CLOSED) {
                ended = true;
                onEnd.run();
            }
            done.accept(status);
        }
        if (running == 0 && !parked.isEmpty() && !seeking) {
            seeking = true;
            var unused = switchboard.reach(ticket, volume).whenCompleteAsync(this::onFound, loop);
        }
    }

    private void onFound(@Nullable Port found, @Nullable Throwable failure) {
        seeking = false;
        if (found == null) {
            log.warn("A volume has moved, and a client cannot follow it: {}", String.valueOf(failure));
            ended = true;
        } else {
            port.close();
            port = found;
        }
        List<Runnable> again = List.copyOf(parked.values());
        parked.clear();
        again.forEach(Runnable::run);
    }

    boolean isLost(Row.Lineage lineage) {
        return port.isLost(lineage);
    }

    /** Any thread may call it. No request begins afterwards. */
    void withdraw() {
        ended = true;
        loop.execute(() -> {
            onEnd.run();
            port.close();
        });
    }

    @Override
    public void close() {
        ended = true;
        port.close();
        switchboard.forget(this);
    }
}
