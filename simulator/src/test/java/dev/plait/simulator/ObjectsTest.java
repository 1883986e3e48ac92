package dev.plait.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.objects.SharedMap;
import dev.plait.objects.internal.tree.Tuning;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.runtime.StoreFullException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Named scenarios for what seeds have found in objects. */
class ObjectsTest {
    private Stage stage;

    @AfterEach
    void endActors() {
        stage.world.endActors();
    }

    private <T> T run(Application application, Supplier<T> work) {
        return stage.world.await(CompletableFuture.supplyAsync(work, application.actor));
    }

    @Test
    void firstReadSeesAWriteThatTheReplicaOfTheLifeStreamHasNotHeardOf() {
        stage = new Stage(5, world -> world.objects = ObjectSettings.from(world.random));
        Application writer = new Application(stage.world, false);
        Application reader = new Application(stage.world, false);
        for (int i = 0; i < 12; i++) {
            String name = "book" + i;
            Book written = run(writer, () -> writer.openBook(name));
            Book unread = run(reader, () -> reader.openBook(name));
            stage.world.wires.vanish = flight -> flight.message() instanceof NodeMessage.Mark;
            run(writer, () -> {
                written.append(0, 7);
                return true;
            });
            CompletableFuture<List<Long>> read = CompletableFuture.supplyAsync(() -> unread.list(0), reader.actor);
            stage.pass(20 * Timeline.MILLISECOND);
            stage.world.wires.vanish = flight -> false;
            stage.write(stage.client, "s");
            assertThat(stage.world.await(read)).containsExactly(7L);
        }
    }

    @Test
    void fullDiskStillReadsAndDeletesAndThenTakesWritesAgain() {
        stage = new Stage(
                1, world -> world.objects = new ObjectSettings(Duration.ZERO, 1 << 20, 1 << 24, 0, Tuning.DEFAULT));
        SimulatedDisk disk = stage.nodes.get(0).disk;
        disk.setCapacity(disk.usedBytes() + (2 << 20));
        Application application = new Application(stage.world, true);
        int written = run(application, () -> {
            application.open();
            application.book(0).append(0, 7);
            for (int key = 0; ; key++) {
                try {
                    application.map().set(key, new byte[3000]);
                } catch (StoreFullException e) {
                    return key;
                }
            }
        });
        assertThat(run(application, () -> application.map().size()))
                .isEqualTo(written)
                .isGreaterThan(100);
        assertThat(run(application, () -> application.plait.delete("map"))).isTrue();

        stage.pass(10 * Timeline.SECOND);
        List<Long> list = run(application, () -> {
            SharedMap.open(application.plait, "next", Integer.class, byte[].class)
                    .set(0, new byte[100_000]);
            return application.book(0).appendAndList(0, 8);
        });
        assertThat(list).containsExactly(7L, 8L);
    }
}
