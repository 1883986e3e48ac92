package dev.plait.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.message.NodeMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Named scenarios for what seeds have found in objects. */
class ObjectsTest {
    private final Stage stage = new Stage(5, world -> world.objects = ObjectSettings.from(world.random));

    @AfterEach
    void endActors() {
        stage.world.endActors();
    }

    private <T> T run(Application application, Supplier<T> work) {
        return stage.world.await(CompletableFuture.supplyAsync(work, application.actor));
    }

    @Test
    void firstReadSeesAWriteThatTheReplicaOfTheLifeStreamHasNotHeardOf() {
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
}
