package dev.plait.block.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.plait.block.Access;
import dev.plait.block.VolumeException;
import dev.plait.block.internal.catalog.Catalog;
import dev.plait.block.internal.catalog.Row.Lineage;
import dev.plait.block.internal.catalog.Row.Node;
import dev.plait.block.internal.catalog.Row.Volume;
import dev.plait.block.internal.catalog.Tokens;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.net.Exports;
import dev.plait.block.internal.net.Link;
import dev.plait.block.internal.net.Tls;
import dev.plait.block.internal.net.Wire;
import dev.plait.block.internal.store.Request;
import dev.plait.runtime.PlaitException;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** Checks tickets, and connects them to their volumes: here, or through the gateway that has them. */
@Slf4j
@RequiredArgsConstructor
final class Switchboard implements Exports {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration HELLO_PATIENCE = Duration.ofSeconds(2);
    private static final long RETRY_MILLIS = 100;

    private final Catalog catalog;
    private final Host host;

    /** For work that waits, of which a connection has one piece at most. */
    private final Executor waiters;

    private final Set<Attachment> attachments = ConcurrentHashMap.newKeySet();

    @Override
    public CompletableFuture<List<String>> names() {
        return CompletableFuture.supplyAsync(
                () -> catalog.list().volumes().entrySet().stream()
                        .filter(entry -> !entry.getValue().guarded())
                        .map(Map.Entry::getKey)
                        .toList(),
                waiters);
    }

    @Override
    public CompletableFuture<Export> describe(Ticket ticket) {
        return CompletableFuture.supplyAsync(() -> admit(ticket, catalog.find(ticket.name())), waiters);
    }

    @Override
    public CompletableFuture<Attached> attach(Ticket ticket) {
        return CompletableFuture.supplyAsync(
                () -> {
                    Volume volume = catalog.find(ticket.name());
                    Export export = admit(ticket, volume);
                    EventLoop loop =
                            host.coreOf(requireNonNull(volume).family()).netty();
                    Attachment attachment = new Attachment(this, ticket, volume, export, loop, find(ticket, volume));
                    try {
                        // A revocation may have come meanwhile. No review runs between this check and the entry.
                        return host.onControlThread(() -> {
                            attachment.export = admit(ticket, sameVolume(attachment, catalog.find(ticket.name())));
                            attachments.add(attachment);
                            return attachment;
                        });
                    } catch (RuntimeException e) {
                        loop.execute(attachment::close);
                        throw e;
                    }
                },
                waiters);
    }

    @Override
    public CompletableFuture<Arrival> receive(Ticket ticket) {
        return CompletableFuture.supplyAsync(
                () -> {
                    if (!host.hasKey(ticket.token()) || !ticket.name().matches("\\d{1,18}/\\d{1,18}")) {
                        throw Status.DENIED.exception(Status.DENIED.message);
                    }
                    String[] numbers = ticket.name().split("/", -1);
                    return Migration.arrival(host.onControlThread(
                            () -> host.expect(Long.parseLong(numbers[0]), Long.parseLong(numbers[1]))));
                },
                waiters);
    }

    private static @Nullable Volume sameVolume(Attachment attachment, @Nullable Volume named) {
        return named != null && named.id() == attachment.volume.id() ? named : null;
    }

    /** It does not tell a stranger whether a guarded volume exists. */
    private Export admit(Ticket ticket, @Nullable Volume volume) {
        Access access = volume == null ? null : accessOf(ticket.token(), volume);
        if (volume == null || access == null || !Tokens.admits(access, ticket.peer())) {
            throw Status.DENIED.exception(
                    ticket.token() != null
                            ? Status.DENIED.message
                            : "There is no such volume, or it needs a token. Give a name from `plait volume ls`, or NAME:TOKEN.");
        }
        return new Export(volume.sizeBytes(), volume.snapshot() || !access.writes());
    }

    private @Nullable Access accessOf(@Nullable String token, Volume volume) {
        if (token == null) {
            return volume.guarded() ? null : Access.READ_WRITE;
        }
        return host.hasKey(token) ? Access.READ_WRITE : volume.tokens().get(Tokens.hash(token));
    }

    CompletableFuture<Attachment.Port> reach(Ticket ticket, Volume volume) {
        return CompletableFuture.supplyAsync(() -> find(ticket, volume), waiters);
    }

    /** An owner that does not answer is waited for, since its lease is about to end or else it is about to answer. */
    private Attachment.Port find(Ticket ticket, Volume volume) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            Attachment.Port here = host.onControlThread(
                            () -> host.claim(volume.family(), 0).map(hosted -> hosted.portFor(volume)))
                    .orElse(null);
            if (here != null) {
                return here;
            }
            if (ticket.forwarded()) {
                throw Status.MOVED.exception(Status.MOVED.message);
            }
            Lineage lineage = catalog.family(volume.family());
            long gateway = lineage.replicated() ? lineage.owner() : lineage.home();
            Node owner = catalog.live(gateway);
            if (owner == null && !lineage.replicated()) {
                throw catalog.absent(gateway);
            }
            PlaitException problem = new PlaitException("The gateway has no lease, since it cannot reach the store.");
            try {
                if (owner != null) {
                    return forward(owner, ticket.name(), volume);
                }
            } catch (VolumeException e) {
                problem = e;
            }
            if (System.nanoTime() > deadline || !host.pause(RETRY_MILLIS)) {
                throw problem;
            }
        }
    }

    private Attachment.Port forward(Node owner, String name, Volume volume) {
        EventLoop loop = host.coreOf(volume.family()).netty();
        Link link = Link.open(
                loop,
                owner.nativeAddress(),
                Tls.pinning(owner.certificate()),
                Wire.FOR_GATEWAY,
                name,
                owner.key(),
                HELLO_PATIENCE);
        return new Attachment.Port() {
            @Override
            public void submit(Request request) {
                link.submit(request, false);
            }

            @Override
            public void close() {
                link.close();
            }

            @Override
            public boolean isLost(Lineage lineage) {
                return lineage.replicated() && (lineage.owner() != owner.id() || catalog.live(owner.id()) == null);
            }
        };
    }

    /** Holds every connection to the catalogue as it is now. It runs on the control thread. */
    void review(Catalog.Listing listing) {
        for (Attachment attachment : List.copyOf(attachments)) {
            Volume volume = sameVolume(attachment, listing.volumes().get(attachment.ticket.name()));
            Lineage lineage = listing.families().get(attachment.volume.family());
            try {
                attachment.export = admit(attachment.ticket, volume);
                if (lineage != null && !attachment.isLost(lineage)) {
                    continue;
                }
            } catch (VolumeException e) {
                log.info("A client of a volume is cut off: the volume or its token is gone.");
            }
            attachments.remove(attachment);
            attachment.withdraw();
        }
    }

    void forget(Attachment attachment) {
        attachments.remove(attachment);
    }
}
