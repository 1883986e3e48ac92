package dev.plait.protocol.internal.wire;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.Conflicted;
import dev.plait.protocol.internal.message.Message.EndTurn;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Fence;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.GetStatus;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.StatusReply;
import dev.plait.protocol.internal.message.Message.TakeTurn;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.message.NodeStatus;
import java.util.List;
import java.util.UUID;

/** One of each kind of message. */
final class SampleMessages {
    private static final UUID CLUSTER = new UUID(1, -2);
    private static final Origin ORIGIN = new Origin(3, 4, 5);
    private static final KeyHash KEY = new KeyHash(-6, 7);
    private static final Part DATA = Part.data("strëam", new byte[] {1, 2, 3});

    static final List<Message> ALL = List.of(
            new Hello(1, 2, CLUSTER, 3, 4),
            new Hello(1, 1, null, 0, 0),
            new Welcome(1, CLUSTER, 2, 3, 4),
            new Goodbye(Farewell.FAILED, "why"),
            new Heartbeat(300),
            new Propose(ORIGIN, new Proposal(List.of(new Write(DATA, new long[] {8, -9})), 10, List.of(KEY), 11)),
            new ReadStream(1, new StreamRange("s", 2, StreamRange.LATEST, true, 3)),
            new ReadEntry(1, 2),
            new GetBounds(1, "s"),
            new GetStatus(1),
            new GetMark(1),
            new Fence(1, 2, 3),
            new TakeTurn(1, List.of(KEY), 2),
            new EndTurn(1),
            new Appended(1, 2),
            new Conflicted(1, new Conflict(Conflict.Cause.YIELDED, KEY)),
            new PageReply(1, new StreamPage(List.of(new StreamEntry(2, ORIGIN, 3, new byte[] {4})), 5, true)),
            new EntryReply(1, new Entry(2, ORIGIN, 3, List.of(DATA, Part.trim("t", 1)))),
            new BoundsReply(1, new StreamBounds(2, 3)),
            new StatusReply(1, new NodeStatus(CLUSTER, 2, 3, 4, 5, "full")),
            new MarkReply(1, 2, 3),
            new Trimmed(1, 2),
            new Refused(1, Refusal.UNREADABLE, "why"));

    private SampleMessages() {}

    static byte[] frame(Message message) {
        ByteWriter out = new ByteWriter();
        Frames.write(out, message);
        return out.toArray();
    }
}
