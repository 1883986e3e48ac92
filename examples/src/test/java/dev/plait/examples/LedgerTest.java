package dev.plait.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Plait;
import dev.plait.testkit.ObjectChecker;
import dev.plait.testkit.PlaitTest;
import dev.plait.testkit.TestCluster;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LedgerTest {
    @Test
    void isFitToShare() {
        ObjectChecker.of(Ledger.class).runs(30).check();
    }

    @Test
    @PlaitTest(nodes = 1)
    void standbyFindsExactlyWhatTheDeposedWriterWasToldItHadWritten(Plait primary, TestCluster cluster) {
        Ledger ledger = primary.open("edits", Ledger.class);
        Ledger standby = cluster.connect().open("edits", Ledger.class);
        long writer = ledger.takeOver();
        ledger.append(writer, "first");
        List<CompletableFuture<String>> inFlight = IntStream.range(0, 200)
                .mapToObj(i -> primary.callAsync(ledger, it -> it.append(writer, "edit " + i))
                        .handle((position, refusal) -> refusal == null ? "edit " + i : null))
                .toList();

        long successor = standby.takeOver();
        List<String> found = standby.readFrom(1);

        assertThat(inFlight.stream()
                        .map(CompletableFuture::join)
                        .filter(Objects::nonNull)
                        .toList())
                .isEqualTo(found);
        assertThatThrownBy(() -> ledger.append(writer, "late")).hasMessageContaining("does not have the ledger");
        assertThat(standby.append(successor, "next")).isEqualTo(1 + found.size());
    }
}
