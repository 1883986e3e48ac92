package dev.plait.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.block.VolumeException.Reason;
import dev.plait.block.Volumes.Kind;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class VolumesTest extends WithGateway {
    @ParameterizedTest
    @EnumSource
    void theNativeCallsWorkAndLast(Kind kind) {
        volumes.create("v", 16L << 40, kind);
        long far = (16L << 40) - 4 * BLOCK;
        VolumeClient client = connect("v");
        client.writeTagged(far, new VolumeClient.Tagged(noise(1, 2 * BLOCK), new long[] {5, -6}))
                .join();
        client.writeAtomically(0, noise(2, 100 * BLOCK)).join();
        client.deallocate(BLOCK, 98 * BLOCK).join();
        assertThat(client.compareAndSwap(0, noise(3, BLOCK), noise(4, BLOCK)).join())
                .isFalse();
        List<CompletableFuture<Boolean>> rivals = Stream.of(client, connect("v"), client)
                .map(rival -> rival.compareAndSwap(0, noise(2, BLOCK), noise(4, BLOCK)))
                .toList();
        assertThat(rivals.stream().filter(CompletableFuture::join)).hasSize(1);
        assertFails(Reason.INVALID, client.read(far, 5 * BLOCK));
        assertFails(Reason.INVALID, client.readTagged(1, BLOCK));
        assertFails(Reason.INVALID, client.compareAndSwap(0, new byte[1], new byte[1]));
        assertFails(Reason.INVALID, client.read(0, VolumeClient.MAX_REQUEST_BYTES + 1));

        restart();
        assertFails(Reason.DISCONNECTED, client.flush());
        client = connect("v");
        VolumeClient.Tagged found = client.readTagged(far, 3 * BLOCK).join();
        assertThat(found.metadata()).containsExactly(5, -6, 0);
        assertThat(found.data()).isEqualTo(Arrays.copyOf(noise(1, 2 * BLOCK), 3 * BLOCK));
        assertHolds(client, 0, Arrays.copyOf(noise(4, BLOCK), 9 * BLOCK));
        assertThat(client.spans(0, 100 * BLOCK).join())
                .containsExactly(
                        new VolumeClient.Span(0, BLOCK, true),
                        new VolumeClient.Span(BLOCK, 98 * BLOCK, false),
                        new VolumeClient.Span(99 * BLOCK, BLOCK, true));
    }

    @ParameterizedTest
    @EnumSource
    void snapshotsAndClonesOutliveTheirSourceWithOrWithoutAGateway(Kind kind) {
        volumes.create("v", 1 << 20, kind);
        VolumeClient client = connect("v");
        client.write(0, noise(1, 8 * BLOCK)).join();
        volumes.snapshot("v", "first");
        client.write(0, noise(2, 8 * BLOCK)).join();
        gateway.close();
        volumes.snapshot("v", "second");
        volumes.clone("first", "clone");
        volumes.remove("v");
        volumes.grow("clone", 2 << 20);

        restart();
        connect("clone").write((2 << 20) - 1, new byte[1]).join();
        connect("clone").write(0, noise(3, BLOCK)).join();
        assertHolds(connect("first"), 0, noise(1, 8 * BLOCK));
        assertHolds(connect("second"), 0, noise(2, 8 * BLOCK));
        assertFails(Reason.READ_ONLY, connect("second").deallocate(0, BLOCK));
        VolumeClient cutOff = connect("first");
        volumes.remove("first");
        assertFails(Reason.DISCONNECTED, cutOff.read(0, 1));
        assertHolds(connect("clone"), BLOCK, Arrays.copyOfRange(noise(1, 8 * BLOCK), BLOCK, 8 * BLOCK));
        assertThat(volumes.list()).extracting(VolumeInfo::name).containsExactly("clone", "second");
        volumes.remove("clone");
        volumes.remove("second");
        assertThat(plait.log().streams("plait.volumes:", "", 10)).isEmpty();
    }

    @Test
    void mistakesNameTheirRemedy() {
        volumes.create("v", 1 << 20, Kind.LOCAL);
        assertThatThrownBy(() -> volumes.create("v", 512, Kind.LOCAL)).hasMessageContaining("exists");
        assertThatThrownBy(() -> volumes.create("a:b", 512, Kind.LOCAL)).hasMessageContaining("colons");
        assertThatThrownBy(() -> volumes.create("w", 1000, Kind.LOCAL)).hasMessageContaining("multiple of 512");
        assertThatThrownBy(() -> volumes.grow("v", BLOCK)).hasMessageContaining("would lose");
        assertThatThrownBy(() -> volumes.snapshot("w", "x")).hasMessageContaining("no volume 'w'");
        assertThatThrownBy(() -> volumes.migrate("v", "127.0.0.1:1")).hasMessageContaining(gateway.nbdAddress());
        assertThatThrownBy(() -> builder("a").start()).hasMessageContaining("Another gateway");
        assertThatThrownBy(() -> plait.transact(() -> volumes.snapshot("v", "x")))
                .hasMessageContaining("transaction");
        assertThat(volumes.list()).hasSize(1);
    }

    @Test
    void tokensCanBeRestrictedAndRevokedWhileInUse() {
        volumes.create("v", 1 << 20, Kind.LOCAL);
        volumes.create("other", 1 << 20, Kind.LOCAL);
        String address = gateway.nativeAddress();
        String token = volumes.issueToken("v", Access.READ_WRITE.from("127.0.0.0/8"));
        VolumeClient client = keep(VolumeClient.connect(address, "v", token));
        client.write(0, noise(1, 10)).join();
        for (String wrong : List.of(
                "",
                volumes.issueToken("other", Access.READ_WRITE),
                volumes.issueToken("v", Access.READ_WRITE.from("10.0.0.0/8")),
                volumes.issueToken("v", Access.READ_WRITE.until(Instant.EPOCH)))) {
            assertThatThrownBy(() -> VolumeClient.connect(address, "v", wrong))
                    .isInstanceOfSatisfying(
                            VolumeException.class, e -> assertThat(e.reason()).isEqualTo(Reason.DENIED));
        }

        assertThatThrownBy(() -> volumes.restrictToken("v", token, Access.READ_ONLY))
                .hasMessageContaining("allow more");
        volumes.restrictToken("v", token, Access.READ_ONLY.from("127.0.0.1"));
        assertFails(Reason.READ_ONLY, client.write(0, new byte[1]));
        assertHolds(client, 0, noise(1, 10));
        volumes.revokeToken("v", token);
        assertFails(Reason.DISCONNECTED, client.read(0, 1));
        assertThatThrownBy(() -> VolumeClient.connect(address, "v", token)).hasMessageContaining("not valid");
    }

    @Test
    void aVolumeMigratesThereAndBackUnderAWriter() throws Exception {
        volumes.create("v", 1L << 30, Kind.LOCAL);
        VolumeClient client = connect("v");
        byte[] model = noise(1, 12 << 20);
        client.write(0, model).join();
        volumes.snapshot("v", "s");
        Gateway other = keep(builder("b").io(Gateway.Io.JAVA).start());
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            Random random = new Random(2);
            ArrayDeque<CompletableFuture<Void>> writes = new ArrayDeque<>();
            while (!stop.get()) {
                int offset = random.nextInt(random.nextBoolean() ? 50_000 : model.length - 9000);
                boolean discards = random.nextInt(5) == 0;
                byte[] data = discards ? new byte[9000] : noise(random.nextLong(), 5000);
                System.arraycopy(data, 0, model, offset, data.length);
                writes.add(discards ? client.deallocate(offset, data.length) : client.write(offset, data));
                if (writes.size() > 16) {
                    writes.remove().join();
                }
            }
            writes.forEach(CompletableFuture::join);
        });
        for (Gateway target : List.of(other, gateway, other)) {
            volumes.migrate("v", target.nbdAddress());
            assertThat(volumes.info("s").gateway()).isEqualTo(target.nbdAddress());
        }
        stop.set(true);
        writer.join();
        assertHolds(client, 0, model);

        gateway.close();
        other.close();
        keep(builder("b").start());
        assertHolds(connect("v"), 0, model);
        assertHolds(connect("s"), 0, noise(1, 12 << 20));
    }

    @Test
    void aFullDeviceFailsWritesAndMigrationsAndRecovers() {
        Gateway small = keep(builder("b").capacity(16 << 20).start());
        volumes.create("large", 1L << 30, Kind.LOCAL);
        volumes.migrate("large", gateway.nbdAddress());
        VolumeClient large = connect("large");
        large.write(0, noise(1, 20 << 20)).join();
        assertThatThrownBy(() -> volumes.migrate("large", small.nbdAddress()))
                .hasMessageContainingAll("stays where it was", "full");
        large.write(0, noise(2, BLOCK)).join();

        volumes.create("v", 1L << 30, Kind.LOCAL);
        volumes.migrate("v", small.nbdAddress());
        VolumeClient client = connect("v");
        client.write(0, noise(3, 8 << 20)).join();
        assertFails(Reason.NO_SPACE, client.write(0, noise(4, 8 << 20)));
        assertHolds(client, 0, noise(3, 8 << 20));
        client.deallocate(0, 1L << 30).join();
        client.write(0, noise(4, 8 << 20)).join();
    }

    @Test
    void anImageComesBackAsItWasAndStaysSparse() throws IOException {
        byte[] content = new byte[(5 << 20) + 512];
        System.arraycopy(noise(1, 2 << 20), 0, content, 3 << 20, 2 << 20);
        content[content.length - 1] = 1;
        volumes.importImage("v", Files.write(directory.resolve("in"), content), Kind.REPLICATED, Share.DEFAULT, false);
        assertThat(connect("v").spans(0, content.length).join())
                .extracting(VolumeClient.Span::length)
                .containsExactly(3L << 20, (2L << 20) + 512);
        try (FileChannel out = FileChannel.open(Files.createFile(directory.resolve("out")), StandardOpenOption.WRITE)) {
            volumes.exportImage("v", out);
        }
        assertThat(Files.mismatch(directory.resolve("in"), directory.resolve("out")))
                .isEqualTo(-1);
        assertThat(volumes.list()).extracting(VolumeInfo::name).containsExactly("v");
    }

    @Test
    void aReplicatedVolumeTrimsWhatItNoLongerNeeds() throws InterruptedException {
        volumes.create("v", 1L << 30, Kind.REPLICATED);
        VolumeClient client = connect("v");
        client.write(0, noise(1, 12 << 20)).join();
        client.deallocate(BLOCK, (12 << 20) - 2 * BLOCK).join();
        client.flush().join();
        // Of three extents, one is dead and two are compacted into a new one. The other stream is the journal.
        eventually(() -> {
            client.flush().join();
            return plait.log().streams("plait.volumes:", "", 10).size() == 2;
        });
        restart();
        assertHolds(connect("v"), 0, noise(1, BLOCK));
    }

    @Test
    void aDeviceWithOtherDataIsRefusedUnlessForced() throws IOException {
        Path foreign = Files.write(directory.resolve("foreign"), Arrays.copyOf(noise(1, 2000), 32 << 20));
        assertThatThrownBy(() -> builder("b").device(foreign).start()).hasMessageContaining("--force");
        assertThat(Files.readAllBytes(foreign)).startsWith(noise(1, 2000));
        builder("b").device(foreign).force(true).start().close();

        try (Plait another = Plait.connect("mem:")) {
            assertThatThrownBy(() -> Gateway.builder(another).device(foreign).start())
                    .hasMessageContaining("another store");
        }
        try (Gateway measured =
                Gateway.builder(plait).device(foreign).listen("127.0.0.1:0").start()) {
            assertThat(measured.ceiling()).isGreaterThan(1);
        }
    }

    @Test
    void aDeviceThatHasLostAVolumeIsRefusedUntilThatIsRemoved() throws IOException {
        gateway.close();
        Path device = directory.resolve("a/volumes.device");
        Path older = Files.copy(device, directory.resolve("older"));
        restart();
        volumes.create("v", 1 << 20, Kind.LOCAL);
        connect("v").writeAtomically(0, noise(1, 10)).join();
        gateway.close();
        assertThatThrownBy(() -> builder("a").device(older).start()).hasMessageContainingAll("[v]", "plait volume rm");
        volumes.remove("v");
        builder("a").device(older).start().close();
    }

    @Test
    void aCatalogueThatIsRolledBackErasesNothing() {
        plait.snapshots().create("empty");
        volumes.create("v", 1 << 20, Kind.LOCAL);
        plait.snapshots().create("unplaced");
        connect("v").writeAtomically(0, noise(1, 10)).join();
        gateway.close();
        plait.snapshots().create("current");
        for (String older : List.of("empty", "unplaced")) {
            restart();
            plait.snapshots().rollBack(older, List.of("plait.volumes"));
            assertThatThrownBy(this::restart).hasMessageContaining("newer than the catalogue");
            plait.snapshots().rollBack("current", List.of("plait.volumes"));
        }
        restart();
        assertHolds(connect("v"), 0, noise(1, 10));
    }

    @Test
    void aStopThatLosesWritesSaysSo() {
        gateway.close();
        Plait own = keep(Plait.connect(server.url()));
        Gateway cutOff = keep(Gateway.builder(own)
                .data(directory.resolve("a"))
                .listen("127.0.0.1:0")
                .ceiling(1000)
                .start());
        volumes.create("v", 1 << 20, Volumes.Kind.REPLICATED);
        connect("v").write(0, noise(1, BLOCK)).join();
        own.close();
        assertThatThrownBy(cutOff::close).hasMessageContaining("could not commit");
    }
}
