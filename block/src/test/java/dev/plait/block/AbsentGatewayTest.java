package dev.plait.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.block.internal.catalog.Catalog;
import dev.plait.block.internal.catalog.Row.Node;
import dev.plait.block.internal.net.Link;
import dev.plait.block.internal.net.Sockets;
import dev.plait.block.internal.net.Wire;
import dev.plait.objects.Lease;
import io.netty.channel.EventLoopGroup;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A local volume belongs to a gateway that has a row and a lease, and does nothing. */
class AbsentGatewayTest extends WithGateway {
    private static final long ABSENT = 77;

    private Catalog catalog;
    private Node running;
    private Lease lease;
    private long family;

    @BeforeEach
    void place() {
        catalog = new Catalog(plait);
        running = catalog.liveGateways().get(0);
        lease = keep(Lease.grant(plait, Duration.ofMinutes(5)));
        catalog.set(new Node(ABSENT, "127.0.0.1:0", "127.0.0.1:0", lease.id(), "", ""));
        volumes.create("v", 1 << 20, Volumes.Kind.LOCAL);
        family = catalog.volume("v").family();
        catalog.update(family, row -> row.withHome(ABSENT).withOwner(ABSENT));
    }

    private void beginMigration() {
        catalog.update(family, row -> row.withMovingTo(running.id()));
    }

    @Test
    void aSnapshotThatItsGatewayHasNotTakenIsNotReportedAsTaken() throws InterruptedException {
        CompletableFuture<Void> snapshot = CompletableFuture.runAsync(() -> volumes.snapshot("v", "s"));
        eventually(() -> catalog.find("s") != null);
        beginMigration();
        assertThatThrownBy(() -> snapshot.get(300, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        lease.close();
        assertThatThrownBy(snapshot::join).hasMessageContaining("not running");
        assertThat(volumes.list()).extracting(VolumeInfo::name).containsExactly("v");
    }

    @Test
    void aVolumeWhoseGatewayDiedDuringAMigrationCanBeRemoved() {
        beginMigration();
        assertThatThrownBy(() -> volumes.remove("v")).hasMessageContaining("migrating");
        lease.close();
        volumes.remove("v");
        assertThat(volumes.list()).isEmpty();
    }

    @Test
    void theLateGreetingOfAnEarlierAttemptAtAMigrationIsRefused() {
        EventLoopGroup loops = Sockets.loops(1, "test");
        keep(() -> loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly());
        beginMigration();
        greet(loops, 5);
        assertThatThrownBy(() -> greet(loops, 4)).hasMessageContaining("later attempt");
        greet(loops, 6);
    }

    private void greet(EventLoopGroup loops, int attempt) {
        String name = family + "/" + attempt;
        Duration patience = Duration.ofSeconds(30);
        Link.open(loops.next(), running.nativeAddress(), null, Wire.FOR_MIGRATION, name, running.key(), patience)
                .close();
    }
}
