package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Append;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StreamItem;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** Entries in a hundred streams, remembered by the addresses at which they were acknowledged. */
final class Ledger {
    private static final int STREAMS = 100;

    private record Written(String stream, byte[] data) {}

    private final NavigableMap<Long, Written> written = new TreeMap<>();
    private final Random random = new Random(1);

    void write(String url, int entries, int bytes) {
        try (Plait plait = connect(url)) {
            Map<CompletableFuture<Long>, Written> sent = new HashMap<>();
            for (int i = 0; i < entries; i++) {
                Written entry = new Written("ledger/" + i % STREAMS, new byte[bytes]);
                random.nextBytes(entry.data());
                sent.put(plait.log().appendAsync(Append.to(entry.stream(), entry.data())), entry);
            }
            sent.forEach((address, entry) -> written.put(address.join(), entry));
        }
    }

    NavigableSet<Long> addresses() {
        return written.navigableKeySet();
    }

    /** Through a new client. */
    void assertAllIn(String url) {
        assertThat(addressesIn(url)).isEqualTo(addresses());
    }

    /** The addresses that the streams show, each of which has to hold what was written there. */
    Set<Long> addressesIn(String url) {
        Set<Long> found = new TreeSet<>();
        try (Plait plait = connect(url)) {
            for (int i = 0; i < STREAMS; i++) {
                String stream = "ledger/" + i;
                for (List<StreamItem> page = plait.log().read(stream, 0, 1000);
                        !page.isEmpty();
                        page = plait.log()
                                .read(stream, page.get(page.size() - 1).address(), 1000)) {
                    for (StreamItem item : page) {
                        assertThat(written.get(item.address()).stream()).isEqualTo(stream);
                        assertThat(item.data())
                                .isEqualTo(written.get(item.address()).data());
                        assertThat(found.add(item.address())).isTrue();
                    }
                }
            }
        }
        return found;
    }

    private static Plait connect(String url) {
        return Plait.builder(url).timeout(Duration.ofSeconds(90)).connect();
    }
}
