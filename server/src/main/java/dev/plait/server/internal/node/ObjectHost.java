package dev.plait.server.internal.node;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.local.Standpoint;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import java.util.List;
import java.util.function.Consumer;

/** What works on objects for a node. It is called on the node's loop, and must return at once. */
public interface ObjectHost {
    /** For a node that is a log and no more. */
    ObjectHost NONE = (request, at, reply) ->
            reply.accept(new Refused(request.id(), Refusal.INVALID, "This node hosts no views."));

    /** The reply is to come once, on the loop. */
    void invoke(Invoke request, Standpoint at, Consumer<Reply> reply);

    /** These are on their way to the journal, and will most likely be committed. */
    default void onStored(List<Entry> entries) {}

    /** The node serves, and the upkeep of the objects in these partitions falls to it. */
    default void onDuty(long shards) {}
}
