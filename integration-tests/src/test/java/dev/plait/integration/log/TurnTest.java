package dev.plait.integration.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.client.Turn;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TurnTest {
    @Test
    void holdersCommitDoesNotWaitForTheWindowThatItsOwnTurnKeepsFull() {
        try (ThreadedLogClient log = LogClients.connect("mem:", Duration.ofSeconds(60), true)) {
            List<KeyHash> keys = List.of(KeyHash.whole("hot"));
            Turn turn = log.takeTurn(keys, Long.MAX_VALUE, log.deadline()).await();
            List<Write> writes = List.of(Write.whole(Part.data("hot", new byte[4 << 20])));
            for (int i = 0; i < 15; i++) {
                var unused = log.append(Proposal.unconditional(writes), log.deadline());
            }

            Proposal commit = new Proposal(writes, turn.snapshot(), keys, turn.id());

            assertThat(log.append(commit, log.deadline()).await()).hasFieldOrPropertyWithValue("address", 1L);
        }
    }
}
