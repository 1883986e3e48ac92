package dev.plait.server.internal.recover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.disk.FileDisk;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.runtime.Plait;
import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NewStoreTest {
    @TempDir
    Path directory;

    @Test
    void noNodeStartsOnOneThatDiedBeforeItsFirstManifest() {
        NewStore.create(directory).close();
        for (File file : directory.toFile().listFiles()) {
            assertThat(List.of("plait.lock", "plait.unfinished").contains(file.getName()) || file.delete())
                    .isTrue();
        }
        assertThatThrownBy(() -> NewStore.create(directory)).hasMessageContaining("an unfinished one");
        assertThatThrownBy(() -> Plait.connect("file:" + directory)).hasMessageContaining("did not finish");
    }

    @Test
    void aFinishedOneIsAStore() {
        try (NewStore store = NewStore.create(directory)) {
            store.finish(0);
        }
        assertThat(directory.resolve("plait.unfinished")).doesNotExist();
        try (Plait plait = Plait.connect("file:" + directory)) {
            assertThat(plait.log().append("s", new byte[1])).isEqualTo(1);
        }
    }

    @Test
    void aWriteGivesUpOnADiskThatMakesNoRoom() {
        CountDownLatch mended = new CountDownLatch(1);
        Disk real = FileDisk.open(directory);
        Disk stalled = (Disk) Proxy.newProxyInstance(
                Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, (proxy, method, arguments) -> {
                    if (Thread.currentThread().getName().equals("plait-upkeep")) {
                        mended.await();
                    }
                    try {
                        return method.getName().equals("mount") ? proxy : method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
        Entry large = new Entry(1, new Origin(0, 1, 1), 1, List.of(Part.data("s", new byte[4 << 20])));
        try (NewStore store = NewStore.open(stalled, OwnThreads.open(stalled), Duration.ofSeconds(1))) {
            try {
                assertThatThrownBy(() -> store.append(List.of(large), 1))
                        .hasMessageContaining("has not answered for 1 s");
            } finally {
                mended.countDown();
            }
        }
    }
}
