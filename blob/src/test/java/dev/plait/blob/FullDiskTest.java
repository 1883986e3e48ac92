package dev.plait.blob;

import static dev.plait.blob.WithBlobs.in;
import static dev.plait.blob.WithBlobs.noise;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StoreFullException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FullDiskTest {
    @Test
    void aFullStoreCanBeEmptied() throws Exception {
        try (Plait plait = Plait.connect("mem:")) {
            BlobStore blobs = BlobStore.open(plait);
            SharedMap<String, String> map = SharedMap.open(plait, "map", String.class, String.class);
            map.set("a", "b");
            List<String> names = fill(plait, blobs);
            assertThatThrownBy(() -> plait.transact(() -> {
                        blobs.delete("blob0");
                        map.set("c", "d");
                    }))
                    .isInstanceOf(StoreFullException.class);
            map.clear();
            assertThat(map).isEmpty();
            assertThat(blobs.get("blob0").readAllBytes()).isEqualTo(noise(0, 6 << 20));

            names.forEach(blobs::delete);
            blobs.setRetention(Duration.ZERO);
            blobs.collect();
            awaitRoom(blobs);
        }
    }

    @Test
    void theChunksOfADeletedIndexAreFreedOnAFullDisk() throws Exception {
        try (Plait plait = Plait.connect("mem:")) {
            fill(plait, BlobStore.open(plait));
            plait.delete(BlobStore.OBJECT);

            BlobStore blobs = BlobStore.open(plait);
            blobs.collect();
            awaitRoom(blobs);
        }
    }

    /** Returns the names of the blobs that fitted. */
    private static List<String> fill(Plait plait, BlobStore blobs) {
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 1000; i++) {
                        blobs.put("blob" + i, in(noise(i, 6 << 20)));
                    }
                })
                .isInstanceOf(StoreFullException.class);
        List<String> names = blobs.list("").map(BlobInfo::name).toList();
        assertThat(plait.log().streams("plait.blobs:", "", 4096)).hasSize(2 * names.size());

        // No write is too small to be refused, once this has taken the last of the room.
        for (int size = 1 << 16; size > 0; size /= 16) {
            byte[] filler = new byte[size];
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 10_000; i++) {
                            plait.log().append("filler", filler);
                        }
                    })
                    .isInstanceOf(StoreFullException.class);
        }
        return names;
    }

    private static void awaitRoom(BlobStore blobs) throws Exception {
        for (int tries = 0; blobs.info("after").isEmpty(); tries++) {
            try {
                blobs.put("after", in(noise(0, 6 << 20)));
            } catch (StoreFullException e) {
                assertThat(tries).isLessThan(600);
                Thread.sleep(100);
            }
        }
    }
}
