package dev.plait.protocol.internal.wire;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.Conflicted;
import dev.plait.protocol.internal.message.Message.EndTurn;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Fence;
import dev.plait.protocol.internal.message.Message.Follow;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.GetStatus;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.NamesReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.RemoveNode;
import dev.plait.protocol.internal.message.Message.ScanLog;
import dev.plait.protocol.internal.message.Message.Site;
import dev.plait.protocol.internal.message.Message.StatusReply;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.TakeTurn;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.protocol.internal.message.Message.Unfollow;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import dev.plait.protocol.internal.message.NodeMessage.BatchStored;
import dev.plait.protocol.internal.message.NodeMessage.Candidate;
import dev.plait.protocol.internal.message.NodeMessage.ClaimTurn;
import dev.plait.protocol.internal.message.NodeMessage.Condition;
import dev.plait.protocol.internal.message.NodeMessage.FenceWriter;
import dev.plait.protocol.internal.message.NodeMessage.Fetch;
import dev.plait.protocol.internal.message.NodeMessage.Fetched;
import dev.plait.protocol.internal.message.NodeMessage.Fill;
import dev.plait.protocol.internal.message.NodeMessage.Hand;
import dev.plait.protocol.internal.message.NodeMessage.Install;
import dev.plait.protocol.internal.message.NodeMessage.Introduce;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.OpenWriter;
import dev.plait.protocol.internal.message.NodeMessage.PeerRead;
import dev.plait.protocol.internal.message.NodeMessage.PeerReply;
import dev.plait.protocol.internal.message.NodeMessage.Presence;
import dev.plait.protocol.internal.message.NodeMessage.Promise;
import dev.plait.protocol.internal.message.NodeMessage.ReleaseTurn;
import dev.plait.protocol.internal.message.NodeMessage.Renew;
import dev.plait.protocol.internal.message.NodeMessage.Seal;
import dev.plait.protocol.internal.message.NodeMessage.Sealed;
import dev.plait.protocol.internal.message.NodeMessage.Sequence;
import dev.plait.protocol.internal.message.NodeMessage.Store;
import dev.plait.protocol.internal.message.NodeMessage.Stored;
import dev.plait.protocol.internal.message.NodeMessage.Trust;
import dev.plait.protocol.internal.message.NodeMessage.Verdict;
import dev.plait.protocol.internal.message.NodeMessage.Verdicts;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.UUID;

/** One of each kind of message. */
final class SampleMessages {
    private static final UUID CLUSTER = new UUID(1, -2);
    private static final Origin ORIGIN = new Origin(3, 4, 5);
    private static final KeyHash KEY = new KeyHash(-6, 7);
    private static final Part DATA = Part.data("strëam", new byte[] {1, 2, 3});

    private static final Entry ENTRY = new Entry(2, ORIGIN, 3, List.of(DATA));
    private static final NodeId NODE = new NodeId(new UUID(3, -4));
    private static final Endpoint ADDRESS = new Endpoint("host", 7400);
    private static final Member MEMBER = new Member(NODE, ADDRESS, true, false, Member.Standing.LEAVING);
    private static final Layout LAYOUT =
            Layout.alone(MEMBER).next(5, 6).next(300, 7).founding(MEMBER, List.of(ADDRESS), 3);
    private static final Ranges RANGES = Ranges.of(List.of(2L, 3L, 9L));

    static final List<NodeMessage> BETWEEN_NODES = List.of(
            new Sequence(
                    List.of(new Candidate(1, 2, List.of(KEY), 3, List.of(KEY, KEY), 4, List.of(new Guard(-5, 6))))),
            new Verdicts(
                    1,
                    2,
                    List.of(
                            new Verdict(3, true, null, 2),
                            new Verdict(4, false, new Conflict(Conflict.Cause.CHANGED, KEY), 0))),
            new Store(1, List.of(ENTRY)),
            new Stored(1),
            new BatchStored(1, 2),
            new Mark(1),
            new AskMark(1),
            new OpenWriter(1, 2),
            new FenceWriter(1, 2, 3),
            new ClaimTurn(1, 2, List.of(KEY), 3),
            new ReleaseTurn(1, 2),
            new Answer(1, 2, 3),
            new Renew(-1, 2, 3),
            new Promise(-1, 2),
            new PeerRead(1, 2, new GetBounds(3, "s")),
            new PeerReply(1, 2, new Trimmed(3, 4)),
            new Fetch(-1, 2, 3, 4, -5),
            new Fetched(-1, 2, 3, 7, List.of(ENTRY), List.of(new Trim("s", new StreamBounds(5, 4))), -6, true),
            new Seal(LAYOUT),
            new Sealed(1, RANGES, Trust.TORN, 2, 3),
            new Hand(NODE, RANGES),
            new Fill(NODE, List.of(ENTRY)),
            new Install(LAYOUT),
            new Introduce(new Endpoint("other", 7400)),
            new Presence(-1, 2L, new Condition(CLUSTER, 3, true, false, List.of(NODE), 4, "full", 5, 6, 7, 8, true)));

    static final List<Message> ALL = List.of(
            new PeerHello(1, 2, MEMBER, -3, CLUSTER, true, List.of(ADDRESS), false, 4),
            new Envelope(1, new Mark(2)),
            new RemoveNode(1, "host:1"),
            new Hello(1, 2, CLUSTER, 3, 4),
            new Hello(1, 1, null, 0, 0),
            new Welcome(1, CLUSTER, 2, 3, 4, List.of(new Site(ADDRESS, 5, true, false))),
            new Goodbye(Farewell.FAILED, "why"),
            new Heartbeat(300),
            new Propose(
                    ORIGIN,
                    new Proposal(
                            List.of(new Write(DATA, new long[] {8, -9})),
                            10,
                            List.of(KEY),
                            11,
                            List.of(new Guard(-5, 6)),
                            List.of("read"))),
            new Message.Token("secret"),
            new Message.Invoke(1, "s", 2, new byte[] {3}),
            new Message.InvokeReply(1, 2, new byte[] {3}),
            new ReadStream(1, new StreamRange("s", 2, StreamRange.LATEST, true, 3)),
            new ReadEntry(1, 2),
            new GetBounds(1, "s"),
            new ListStreams(1, "s/", "s/a", 2, true),
            new Follow(1, "s", 2, new byte[] {3}),
            new Unfollow(1),
            new ScanLog(1, 2, 3),
            new StretchReply(1, new Stretch(List.of(), 2, true)),
            new NamesReply(1, List.of("s/b", "s/c"), true),
            new GetStatus(1),
            new GetMark(1),
            new Fence(1, 2, 3),
            new TakeTurn(1, List.of(KEY), 2),
            new EndTurn(1),
            new Appended(1, 3, 2),
            new Conflicted(1, new Conflict(Conflict.Cause.YIELDED, KEY)),
            new PageReply(1, new StreamPage(List.of(new StreamEntry(2, ORIGIN, 3, new byte[] {4})), 5, true)),
            new EntryReply(1, new Entry(2, ORIGIN, 3, List.of(DATA, Part.trim("t", 1)))),
            new BoundsReply(1, new StreamBounds(2, 3)),
            new StatusReply(
                    1,
                    new NodeStatus(
                            CLUSTER,
                            2,
                            3,
                            4,
                            5,
                            "full",
                            6,
                            List.of(new NodeStatus.MemberStatus(MEMBER, NodeStatus.State.SLOW, true, 7, 8, 9)))),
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
