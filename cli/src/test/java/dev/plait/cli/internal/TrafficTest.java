package dev.plait.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.message.Message;
import dev.plait.server.internal.node.Observer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;

class TrafficTest {
    @Test
    void aFaultInCountingNeverReachesTheNode() {
        SimpleMeterRegistry registry = new SimpleMeterRegistry();
        Traffic traffic = new Traffic(registry);
        Message.Refused refused = new Message.Refused(1, Message.Refusal.QUOTA, "full");

        traffic.onAnswered(null, refused, 1);
        traffic.onTurnedAway(null);
        traffic.hotKeys.onConflict(new KeyHash(1, 2));
        traffic.onWritten(null, refused, 1);
        traffic.onAnswered(Observer.Question.READ, refused, 1);

        assertThat(registry.get("plait.refusals")
                        .tag("cause", "quota")
                        .counter()
                        .count())
                .isEqualTo(2);
    }
}
