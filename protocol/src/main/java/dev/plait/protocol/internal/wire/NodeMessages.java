package dev.plait.protocol.internal.wire;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.Trim;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.layout.Ranges;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Reply;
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
import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The bytes of the messages between nodes: a type, then the fields in the order of their declaration. */
final class NodeMessages {
    private record Kind<T extends NodeMessage>(
            Class<T> type, BiConsumer<ByteWriter, T> writer, Function<ByteReader, T> reader) {
        void write(ByteWriter out, NodeMessage message) {
            writer.accept(out, type.cast(message));
        }
    }

    /** A message's type is its position here. */
    private static final List<Kind<?>> KINDS = List.of(
            new Kind<>(Mark.class, (o, m) -> o.varLong(m.mark()), i -> new Mark(i.varLong())),
            new Kind<>(
                    Store.class,
                    (o, m) -> o.varLong(m.batch()).list(m.entries(), EntryCodec::write),
                    i -> new Store(i.varLong(), i.list(EntryCodec::read))),
            new Kind<>(Stored.class, (o, m) -> o.varLong(m.batch()), i -> new Stored(i.varLong())),
            new Kind<>(
                    Sequence.class,
                    (o, m) -> o.list(m.candidates(), NodeMessages::writeCandidate),
                    i -> new Sequence(i.list(NodeMessages::readCandidate))),
            new Kind<>(
                    Verdicts.class,
                    (o, m) -> o.varLong(m.first())
                            .varLong(m.commitMillis())
                            .list(m.verdicts(), NodeMessages::writeVerdict),
                    i -> new Verdicts(i.varLong(), i.varLong(), i.list(NodeMessages::readVerdict))),
            new Kind<>(
                    BatchStored.class,
                    (o, m) -> o.varLong(m.first()).varLong(m.last()),
                    i -> new BatchStored(i.varLong(), i.varLong())),
            new Kind<>(AskMark.class, (o, m) -> o.varLong(m.tag()), i -> new AskMark(i.varLong())),
            new Kind<>(
                    Answer.class,
                    (o, m) -> o.varLong(m.tag()).varLong(m.mark()).varLong(m.grant()),
                    i -> new Answer(i.varLong(), i.varLong(), i.varLong())),
            new Kind<>(
                    Presence.class,
                    (o, m) -> writeCondition(
                            o.i64(m.sentNanos()).optional(m.echoNanos(), ByteWriter::i64), m.condition()),
                    i -> new Presence(i.i64(), i.optional(ByteReader::i64), readCondition(i))),
            new Kind<>(
                    Renew.class,
                    (o, m) -> o.i64(m.sentNanos()).i64(m.promisedNanos()).varLong(m.grantNanos()),
                    i -> new Renew(i.i64(), i.i64(), i.varLong())),
            new Kind<>(
                    Promise.class,
                    (o, m) -> o.i64(m.renewedNanos()).i64(m.sentNanos()),
                    i -> new Promise(i.i64(), i.i64())),
            new Kind<>(
                    OpenWriter.class,
                    (o, m) -> o.varLong(m.tag()).varLong(m.owner()),
                    i -> new OpenWriter(i.varLong(), i.varLong())),
            new Kind<>(
                    FenceWriter.class,
                    (o, m) -> o.varLong(m.tag()).varLong(m.epoch()).varLong(m.writer()),
                    i -> new FenceWriter(i.varLong(), i.varLong(), i.varLong())),
            new Kind<>(
                    ClaimTurn.class,
                    (o, m) -> o.varLong(m.tag())
                            .varLong(m.writer())
                            .list(m.keys(), MessageWriter::writeKey)
                            .varLong(m.holdNanos()),
                    i -> new ClaimTurn(i.varLong(), i.varLong(), i.list(MessageReader::readKey), i.varLong())),
            new Kind<>(
                    ReleaseTurn.class,
                    (o, m) -> o.varLong(m.writer()).varLong(m.turn()),
                    i -> new ReleaseTurn(i.varLong(), i.varLong())),
            new Kind<>(
                    PeerRead.class,
                    (o, m) -> MessageWriter.write(o.varLong(m.tag()).varLong(m.mark()), m.request()),
                    i -> new PeerRead(i.varLong(), i.varLong(), MessageReader.readNested(i, Message.class))),
            new Kind<>(
                    PeerReply.class,
                    (o, m) -> MessageWriter.write(o.varLong(m.tag()).varLong(m.covered()), m.reply()),
                    i -> new PeerReply(i.varLong(), i.varLong(), MessageReader.readNested(i, Reply.class))),
            new Kind<>(
                    Fetch.class,
                    (o, m) -> o.i64(m.tag())
                            .varLong(m.shards())
                            .varLong(m.after())
                            .varLong(m.through())
                            .i64(m.trimCursor()),
                    i -> new Fetch(i.i64(), i.varLong(), i.varLong(), i.varLong(), i.i64())),
            new Kind<>(Fetched.class, NodeMessages::writeFetched, NodeMessages::readFetched),
            new Kind<>(Seal.class, (o, m) -> o.bytes(m.layout().encode()), i -> new Seal(Layout.decode(i.bytes()))),
            new Kind<>(
                    Sealed.class,
                    NodeMessages::writeSealed,
                    i -> new Sealed(i.varLong(), Ranges.read(i), i.choice(Trust.values()), i.varLong(), i.varLong())),
            new Kind<>(
                    Hand.class,
                    (o, m) -> m.addresses().write(o.uuid(m.to().incarnation())),
                    i -> new Hand(NodeId.read(i), Ranges.read(i))),
            new Kind<>(
                    Fill.class,
                    (o, m) -> o.uuid(m.coordinator().incarnation()).list(m.entries(), EntryCodec::write),
                    i -> new Fill(NodeId.read(i), i.list(EntryCodec::read))),
            new Kind<>(
                    Install.class, (o, m) -> o.bytes(m.layout().encode()), i -> new Install(Layout.decode(i.bytes()))),
            new Kind<>(Introduce.class, (o, m) -> m.address().write(o), i -> new Introduce(Endpoint.read(i))));

    private NodeMessages() {}

    static void write(ByteWriter out, NodeMessage message) {
        int type = 0;
        while (KINDS.get(type).type() != message.getClass()) {
            type++;
        }
        KINDS.get(type).write(out.u8(type), message);
    }

    static NodeMessage read(ByteReader in) {
        return KINDS.get(in.varInt(KINDS.size() - 1)).reader().apply(in);
    }

    private static void writeCandidate(ByteWriter out, Candidate candidate) {
        out.varLong(candidate.ticket()).varLong(candidate.writer()).list(candidate.writes(), MessageWriter::writeKey);
        out.varLong(candidate.snapshot())
                .list(candidate.reads(), MessageWriter::writeKey)
                .varLong(candidate.turn())
                .list(candidate.guards(), (to, guard) -> guard.write(to));
    }

    private static Candidate readCandidate(ByteReader in) {
        return new Candidate(
                in.varLong(),
                in.varLong(),
                in.list(MessageReader::readKey),
                in.varLong(),
                in.list(MessageReader::readKey),
                in.varLong(),
                in.list(Guard::read));
    }

    private static void writeVerdict(ByteWriter out, Verdict verdict) {
        out.varLong(verdict.ticket())
                .bool(verdict.fenced())
                .optional(verdict.conflict(), MessageWriter::writeConflict)
                .varLong(verdict.previous());
    }

    private static Verdict readVerdict(ByteReader in) {
        return new Verdict(in.varLong(), in.bool(), in.optional(MessageReader::readConflict), in.varLong());
    }

    private static void writeFetched(ByteWriter out, Fetched page) {
        out.i64(page.tag())
                .varLong(page.covered())
                .varLong(page.through())
                .varLong(page.resumeAfter())
                .list(page.entries(), EntryCodec::write);
        out.list(
                page.trims(),
                (to, trim) -> to.string(trim.stream())
                        .varLong(trim.bounds().trimmedThrough())
                        .varLong(trim.bounds().tail()));
        out.i64(page.trimCursor()).bool(page.moreTrims());
    }

    private static Fetched readFetched(ByteReader in) {
        return new Fetched(
                in.i64(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.list(EntryCodec::read),
                in.list(from -> new Trim(
                        from.string(Limits.STREAM_NAME_BYTES), new StreamBounds(from.varLong(), from.varLong()))),
                in.i64(),
                in.bool());
    }

    private static void writeSealed(ByteWriter out, Sealed sealed) {
        sealed.held().write(out.varLong(sealed.mark()));
        out.choice(sealed.trust()).varLong(sealed.lastCommitMillis()).varLong(sealed.promiseNanos());
    }

    private static void writeCondition(ByteWriter out, Condition node) {
        out.optional(node.cluster(), ByteWriter::uuid)
                .varLong(node.epoch())
                .bool(node.retired())
                .bool(node.stopping());
        out.list(node.reaches(), (to, id) -> id.write(to))
                .varLong(node.lagMillis())
                .optional(node.fullReason(), ByteWriter::string);
        out.varLong(node.complete()).varLong(node.missingAddresses()).varLong(node.diskBytes());
        out.varLong(node.quotaBytes()).bool(node.overQuota());
    }

    private static Condition readCondition(ByteReader in) {
        return new Condition(
                in.optional(ByteReader::uuid),
                in.varLong(),
                in.bool(),
                in.bool(),
                in.list(NodeId::read),
                in.varLong(),
                in.optional(MessageReader::readReason),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                in.bool());
    }
}
