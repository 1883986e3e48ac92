package dev.plait.logunit.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.seam.Outbox;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import lombok.RequiredArgsConstructor;

/** Puts a node's questions to the sequencer of one epoch, and routes the answers. Owned by the node's loop. */
@RequiredArgsConstructor
public final class SequencerStub {
    private final Outbox outbox;
    private final NodeId sequencer;
    private final Map<Long, Consumer<Answer>> asked = new LinkedHashMap<>();
    private long nextTag;

    public void ask(LongFunction<NodeMessage.ToSequencer> question, Consumer<Answer> onAnswer) {
        asked.put(nextTag, onAnswer);
        tell(question.apply(nextTag++));
    }

    public void tell(NodeMessage.ToSequencer message) {
        outbox.send(sequencer, message);
    }

    public void onAnswer(Answer answer) {
        requireNonNull(asked.remove(answer.tag()), "an answer to no question").accept(answer);
    }
}
