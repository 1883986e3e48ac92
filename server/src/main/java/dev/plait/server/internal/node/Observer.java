package dev.plait.server.internal.node;

import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Reply;

/** Hears of a node's answers to its clients, on its loop, and so must be quick. */
public interface Observer {
    Observer NONE = new Observer() {
        @Override
        public void onAnswered(Question question, Reply reply, long nanos) {}

        @Override
        public void onWritten(Proposal proposal, Reply reply, long nanos) {}

        @Override
        public void onTurnedAway(Message.Refused refusal) {}
    };

    /** A request that changes nothing. */
    enum Question {
        READ,
        /** Of a remote view. */
        CALL,
        /** For the mark, a turn or a fence. */
        SEQUENCER
    }

    void onAnswered(Question question, Reply reply, long nanos);

    void onWritten(Proposal proposal, Reply reply, long nanos);

    /** For lack of a right, or for coming too fast. */
    void onTurnedAway(Message.Refused refusal);
}
