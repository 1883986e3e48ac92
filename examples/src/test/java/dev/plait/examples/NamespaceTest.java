package dev.plait.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Plait;
import dev.plait.runtime.Watch;
import dev.plait.testkit.PlaitTest;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

@PlaitTest
class NamespaceTest {
    private final Namespace east;
    private final Namespace west;

    NamespaceTest(Plait plait) {
        east = new Namespace(plait, "east");
        west = new Namespace(plait, "west");
        east.create("/a", "top");
        east.create("/a/b", "below");
    }

    @Test
    void keepsATreeOfVersionedFiles() throws InterruptedException {
        BlockingQueue<Optional<Namespace.Node>> heard = new LinkedBlockingQueue<>();
        try (Watch watch = east.watch("/a/b", heard::add)) {
            assertThat(heard.take()).contains(new Namespace.Node("below", 0));
            assertThat(east.set("/a/b", "new", 0)).isTrue();
            assertThat(east.set("/a/b", "stale", 0)).isFalse();
            assertThatThrownBy(() -> east.delete("/a")).hasMessageContaining("has children");
            east.delete("/a/b");
            assertThat(heard.take()).contains(new Namespace.Node("new", 1));
            assertThat(heard.take()).isEmpty();
        }
        assertThatThrownBy(() -> east.create("/a/b/c", "")).hasMessageContaining("no /a/b");
        assertThatThrownBy(() -> east.create("a/", "")).hasMessageContaining("not a path");
        assertThat(east.children("/")).containsExactly("a");
    }

    @Test
    void refusedMoveChangesNothing() {
        west.create("/a", "taken");
        assertThatThrownBy(() -> east.move("/a", west, "/a")).hasMessageContaining("exists already");
        assertThatThrownBy(() -> east.move("/a", east, "/a/b/c")).hasMessageContaining("into itself");
        assertThat(east.children("/a")).containsExactly("b");
        assertThat(west.children("/a")).isEmpty();
    }

    @Test
    void movingTreeIsAlwaysWholeAndInOneInstance(Plait plait) {
        long first = plait.address();
        east.move("/a", west, "/z");
        west.move("/z", east, "/a");

        Set<List<List<String>>> seen = new HashSet<>();
        for (long address = first; address <= plait.address(); address++) {
            seen.add(plait.snapshotAt(
                    address,
                    () -> List.of(east.children("/"), east.children("/a"), west.children("/"), west.children("/z"))));
        }
        assertThat(seen).map(Object::toString).containsExactlyInAnyOrder("[[a], [b], [], []]", "[[], [], [z], [b]]");
    }
}
