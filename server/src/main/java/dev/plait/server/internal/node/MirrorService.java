package dev.plait.server.internal.node;

import dev.plait.logunit.internal.Appender;
import dev.plait.logunit.internal.Damage;
import dev.plait.logunit.internal.Reads;
import dev.plait.logunit.internal.SequencerStub;
import dev.plait.logunit.internal.store.EntryStore;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import dev.plait.protocol.internal.message.NodeMessage.FenceWriter;
import dev.plait.protocol.internal.message.NodeMessage.OpenWriter;
import dev.plait.protocol.internal.message.NodeMessage.ReleaseTurn;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Outbox;
import org.jspecify.annotations.Nullable;

/**
 * Lets clients read a store that a mirror writes. Owned by the node's loop.
 *
 * <p>It stands in for the sequencer, whose mark is then simply the store's own, and sessions refuse every write. It serves
 * as epoch 0 of the store that a promotion makes of the directory. So a client of the source never takes it for its own
 * store, and a client of the mirror can go on with the promoted one.
 */
public final class MirrorService {
    static final String READ_ONLY = "This is a mirror, which can only be read. Write to the store that it copies or, if"
            + " that is lost, stop the mirror and run plait mirror promote.";
    static final String NOT_SHOWN = "this mirror is no state of its store until it has copied more; see its output";

    private final NodeId self;
    private final Loop loop;
    private final EntryStore store;
    private final Appender.Shortage shortage;
    private final Runnable onChange;
    private final Layout layout;
    private @Nullable Roles roles;
    private long nextWriter = 1;

    MirrorService(NodeId self, Loop loop, EntryStore store, Appender.Shortage shortage, Runnable onChange) {
        this.self = self;
        this.loop = loop;
        this.store = store;
        this.shortage = shortage;
        this.onChange = onChange;
        this.layout = Layout.alone(self);
    }

    public EntryStore store() {
        return store;
    }

    /** Whether the store is a true state of its source, as it then has to be at every mark. Clients wait while it is not. */
    public void show(boolean consistent) {
        if (consistent != (roles != null)) {
            roles = consistent ? new StandIn().roles : null;
            onChange.run();
        }
    }

    /** The store's mark has risen. */
    public void onMark() {
        if (roles != null) {
            roles.reads().followers().beforeMark(store.mark()).run();
        }
    }

    Layout layout() {
        return layout;
    }

    @Nullable
    Roles roles() {
        return roles;
    }

    private final class StandIn implements Outbox {
        private final SequencerStub stub = new SequencerStub(loop, this, layout);
        private final Roles roles = new Roles(
                layout,
                null,
                stub,
                new Appender(loop, this, layout, store, shortage),
                new Reads(self, layout, this, store, stub, new Damage()));

        @Override
        public void send(NodeId to, NodeMessage question) {
            if (question instanceof AskMark m) {
                answer(m.tag(), 0);
            } else if (question instanceof OpenWriter m) {
                answer(m.tag(), m.owner() + nextWriter++);
            } else if (question instanceof FenceWriter m) {
                answer(m.tag(), 0);
            } else if (!(question instanceof ReleaseTurn)) {
                throw new IllegalStateException("A mirror was asked " + question);
            }
        }

        private void answer(long tag, long grant) {
            loop.execute(() -> stub.onAnswer(new Answer(tag, store.mark(), grant)));
        }
    }
}
