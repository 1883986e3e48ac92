package dev.plait.logunit.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.Promise;
import dev.plait.protocol.internal.message.NodeMessage.Renew;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import lombok.RequiredArgsConstructor;

/** Puts a node's questions to the sequencer of one epoch, routes the answers, and keeps its lease. Owned by the node's loop. */
@RequiredArgsConstructor
public final class SequencerStub {
    private final Loop loop;
    private final Outbox outbox;
    private final Layout layout;
    private final Map<Long, Consumer<Answer>> asked = new LinkedHashMap<>();
    private long nextTag;
    private boolean granted;
    private long leaseUntilNanos;

    /** Whether no later epoch can have begun. */
    public boolean isLeased() {
        return layout.isAlone() || (granted && leaseUntilNanos - loop.nanos() > 0);
    }

    public void onRenew(Renew renew) {
        if (renew.grantNanos() > 0) {
            granted = true;
            leaseUntilNanos = renew.promisedNanos() + renew.grantNanos();
        }
        tell(new Promise(renew.sentNanos(), loop.nanos()));
    }

    public void ask(LongFunction<NodeMessage.ToSequencer> question, Consumer<Answer> onAnswer) {
        asked.put(nextTag, onAnswer);
        tell(question.apply(nextTag++));
    }

    public void tell(NodeMessage.ToSequencer message) {
        outbox.send(layout.sequencer(), message);
    }

    public void onAnswer(Answer answer) {
        requireNonNull(asked.remove(answer.tag()), "an answer to no question").accept(answer);
    }
}
