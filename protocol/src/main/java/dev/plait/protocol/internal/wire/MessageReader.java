package dev.plait.protocol.internal.wire;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.Conflicted;
import dev.plait.protocol.internal.message.Message.EndTurn;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.Message.Fence;
import dev.plait.protocol.internal.message.Message.Follow;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.GetStatus;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.NamesReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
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
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.Arrays;
import java.util.List;

/** Reads what {@link MessageWriter} wrote, from a peer that is not trusted. */
final class MessageReader {
    private static final int MAX_REASON_BYTES = 64 << 10;

    /** More could never be within an entry's limit, where a part counts for at least this many bytes. */
    private static final int MAX_WRITES = Limits.ENTRY_OVERHEAD_BYTES / 16;

    private MessageReader() {}

    static Message read(ByteReader in) {
        int type = in.u8();
        if (type == Types.HELLO) {
            return readHello(in);
        }
        if (type == Types.PEER_HELLO) {
            return readPeerHello(in);
        }
        Message message = type == Types.ENVELOPE ? new Envelope(in.varLong(), NodeMessages.read(in)) : read(type, in);
        in.expectEnd();
        return message;
    }

    /** Reads a client's message from within a node's. It cannot be an envelope, so nesting ends here. */
    static <T> T readNested(ByteReader in, Class<T> kind) {
        Message message = read(in.u8(), in);
        if (!kind.isInstance(message)) {
            throw new MalformedException("a request where a reply belongs");
        }
        return kind.cast(message);
    }

    private static Message read(int type, ByteReader in) {
        return switch (type) {
            case Types.WELCOME ->
                new Welcome(
                        version(in),
                        in.uuid(),
                        in.varLong(),
                        in.varLong(),
                        in.varLong(),
                        in.list(MessageReader::readSite));
            case Types.REMOVE_NODE -> new RemoveNode(in.varLong(), readReason(in));
            case Types.GOODBYE -> new Goodbye(choice(in, Types.FAREWELLS), in.string(MAX_REASON_BYTES));
            case Types.TOKEN -> new Message.Token(in.string(Frames.GREETING_BYTES));
            case Types.HEARTBEAT -> new Heartbeat(in.varLong());
            case Types.PROPOSE -> new Propose(EntryCodec.readOrigin(in), readProposal(in));
            case Types.READ_STREAM -> new ReadStream(in.varLong(), readRange(in));
            case Types.READ_ENTRY -> new ReadEntry(in.varLong(), in.varLong());
            case Types.GET_BOUNDS -> new GetBounds(in.varLong(), in.string(Limits.STREAM_NAME_BYTES));
            case Types.LIST_STREAMS ->
                new ListStreams(in.varLong(), readName(in), readName(in), in.varInt(Limits.PAGE_NAMES), in.bool());
            case Types.GET_STATUS -> new GetStatus(in.varLong());
            case Types.GET_MARK -> new GetMark(in.varLong());
            case Types.FENCE -> new Fence(in.varLong(), in.varLong(), in.varLong());
            case Types.TAKE_TURN -> new TakeTurn(in.varLong(), in.list(MessageReader::readKey), in.varLong());
            case Types.END_TURN -> new EndTurn(in.varLong());
            case Types.INVOKE ->
                new Invoke(in.varLong(), in.string(Limits.STREAM_NAME_BYTES), in.varLong(), in.bytes());
            case Types.INVOKE_REPLY -> new InvokeReply(in.varLong(), in.varLong(), in.bytes());
            case Types.APPENDED -> new Appended(in.varLong(), in.varLong(), in.varLong());
            case Types.CONFLICTED -> new Conflicted(in.varLong(), readConflict(in));
            case Types.PAGE_REPLY -> new PageReply(in.varLong(), readPage(in));
            case Types.ENTRY_REPLY -> new EntryReply(in.varLong(), EntryCodec.read(in));
            case Types.BOUNDS_REPLY -> new BoundsReply(in.varLong(), new StreamBounds(in.varLong(), in.varLong()));
            case Types.FOLLOW -> new Follow(in.varLong(), readName(in), in.varLong(), in.bytes());
            case Types.UNFOLLOW -> new Unfollow(in.varLong());
            case Types.SCAN_LOG -> new ScanLog(in.varLong(), in.varLong(), in.varLong());
            case Types.STRETCH_REPLY ->
                new StretchReply(in.varLong(), new Stretch(in.list(EntryCodec::read), in.varLong(), in.bool()));
            case Types.NAMES_REPLY -> readNames(in);
            case Types.STATUS_REPLY -> new StatusReply(in.varLong(), readStatus(in));
            case Types.MARK_REPLY -> new MarkReply(in.varLong(), in.varLong(), in.varLong());
            case Types.TRIMMED -> new Trimmed(in.varLong(), in.varLong());
            case Types.REFUSED -> new Refused(in.varLong(), choice(in, Types.REFUSALS), in.string(MAX_REASON_BYTES));
            default -> throw new MalformedException("a message of unknown type " + type);
        };
    }

    private static Hello readHello(ByteReader in) {
        readMagic(in);
        return new Hello(version(in), version(in), in.optional(ByteReader::uuid), in.varLong(), in.varLong());
    }

    private static PeerHello readPeerHello(ByteReader in) {
        readMagic(in);
        return new PeerHello(
                version(in),
                version(in),
                Member.read(in),
                in.i64(),
                in.optional(ByteReader::uuid),
                in.bool(),
                in.list(Endpoint::read),
                in.bool(),
                in.varLong());
    }

    private static void readMagic(ByteReader in) {
        if (in.i32() != Types.MAGIC) {
            throw new MalformedException("a greeting that is not Plait's");
        }
    }

    private static Site readSite(ByteReader in) {
        return new Site(Endpoint.read(in), in.varLong(), in.bool(), in.bool());
    }

    static Conflict readConflict(ByteReader in) {
        return new Conflict(choice(in, Types.CAUSES), readKey(in));
    }

    static String readReason(ByteReader in) {
        return in.string(MAX_REASON_BYTES);
    }

    private static Proposal readProposal(ByteReader in) {
        return new Proposal(
                in.list(MAX_WRITES, MessageReader::readWrite),
                in.varLong(),
                in.list(MessageReader::readKey),
                in.varLong(),
                in.list(Guard::read),
                in.list(MAX_WRITES, MessageReader::readName));
    }

    private static Write readWrite(ByteReader in) {
        Part part = EntryCodec.readPart(in);
        long[] keys = new long[in.count(Long.BYTES)];
        Arrays.setAll(keys, i -> in.i64());
        return new Write(part, keys);
    }

    static KeyHash readKey(ByteReader in) {
        return new KeyHash(in.i64(), in.i64());
    }

    private static StreamRange readRange(ByteReader in) {
        String stream = in.string(Limits.STREAM_NAME_BYTES);
        return new StreamRange(stream, in.varLong(), in.varLong(), in.bool(), in.varInt(Limits.PAGE_ENTRIES));
    }

    private static StreamPage readPage(ByteReader in) {
        List<StreamEntry> entries =
                in.list(r -> new StreamEntry(r.varLong(), EntryCodec.readOrigin(r), r.varLong(), r.bytes()));
        StreamPage page = new StreamPage(entries, in.varLong(), in.bool());
        if (page.more() && entries.isEmpty()) {
            throw new MalformedException("an empty page that promises more");
        }
        return page;
    }

    private static String readName(ByteReader in) {
        return in.string(Limits.STREAM_NAME_BYTES);
    }

    private static NamesReply readNames(ByteReader in) {
        NamesReply page = new NamesReply(in.varLong(), in.list(Limits.PAGE_NAMES, MessageReader::readName), in.bool());
        if (page.more() && page.names().isEmpty()) {
            throw new MalformedException("an empty listing that promises more");
        }
        return page;
    }

    private static NodeStatus readStatus(ByteReader in) {
        return new NodeStatus(
                in.uuid(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.optional(MessageReader::readReason),
                in.varInt(Layout.MAX_NODES),
                in.list(MessageReader::readMemberStatus));
    }

    private static NodeStatus.MemberStatus readMemberStatus(ByteReader in) {
        return new NodeStatus.MemberStatus(
                Member.read(in),
                in.choice(NodeStatus.State.values()),
                in.bool(),
                in.varLong(),
                in.varLong(),
                in.varLong());
    }

    private static int version(ByteReader in) {
        return in.varInt(Integer.MAX_VALUE);
    }

    private static <E> E choice(ByteReader in, List<E> values) {
        return values.get(in.varInt(values.size() - 1));
    }
}
