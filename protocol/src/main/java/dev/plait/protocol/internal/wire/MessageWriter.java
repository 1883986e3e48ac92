package dev.plait.protocol.internal.wire;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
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
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.ScanLog;
import dev.plait.protocol.internal.message.Message.Site;
import dev.plait.protocol.internal.message.Message.StatusReply;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.TakeTurn;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.protocol.internal.message.Message.Unfollow;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.message.NodeStatus;

/** Writes a message's type and then its fields in the order of their declaration. Hashes take 8 bytes; numbers vary. */
final class MessageWriter {
    private MessageWriter() {}

    static void write(ByteWriter out, Message message) {
        if (message instanceof Reply reply) {
            writeReply(out, reply);
        } else if (message instanceof Envelope m) {
            NodeMessages.write(out.u8(Types.ENVELOPE).varLong(m.epoch()), m.body());
        } else if (message instanceof Propose m) {
            EntryCodec.writeOrigin(out.u8(Types.PROPOSE), m.origin());
            Proposal proposal = m.proposal();
            out.list(proposal.writes(), MessageWriter::writeWrite).varLong(proposal.snapshot());
            out.list(proposal.reads(), MessageWriter::writeKey).varLong(proposal.turn());
            out.list(proposal.guards(), (to, guard) -> guard.write(to)).list(proposal.consulted(), ByteWriter::string);
        } else if (message instanceof Invoke m) {
            out.u8(Types.INVOKE)
                    .varLong(m.id())
                    .string(m.stream())
                    .varLong(m.at())
                    .bytes(m.call());
        } else if (message instanceof ReadStream m) {
            StreamRange range = m.range();
            out.u8(Types.READ_STREAM).varLong(m.id()).string(range.stream());
            out.varLong(range.after()).varLong(range.through());
            out.bool(range.backward()).varLong(range.maxEntries());
        } else if (message instanceof GetMark m) {
            out.u8(Types.GET_MARK).varLong(m.id());
        } else if (message instanceof ReadEntry m) {
            out.u8(Types.READ_ENTRY).varLong(m.id()).varLong(m.address());
        } else if (message instanceof GetBounds m) {
            out.u8(Types.GET_BOUNDS).varLong(m.id()).string(m.stream());
        } else if (message instanceof Follow m) {
            out.u8(Types.FOLLOW)
                    .varLong(m.id())
                    .string(m.subject())
                    .varLong(m.after())
                    .bytes(m.cue());
        } else if (message instanceof Unfollow m) {
            out.u8(Types.UNFOLLOW).varLong(m.id());
        } else if (message instanceof ScanLog m) {
            out.u8(Types.SCAN_LOG).varLong(m.id()).varLong(m.after()).varLong(m.through());
        } else if (message instanceof ListStreams m) {
            out.u8(Types.LIST_STREAMS)
                    .varLong(m.id())
                    .string(m.prefix())
                    .string(m.after())
                    .varLong(m.limit())
                    .bool(m.emptied());
        } else if (message instanceof GetStatus m) {
            out.u8(Types.GET_STATUS).varLong(m.id());
        } else if (message instanceof Fence m) {
            out.u8(Types.FENCE).varLong(m.id()).varLong(m.epoch()).varLong(m.writer());
        } else if (message instanceof TakeTurn m) {
            out.u8(Types.TAKE_TURN).varLong(m.id());
            out.list(m.keys(), MessageWriter::writeKey).varLong(m.holdNanos());
        } else if (message instanceof EndTurn m) {
            out.u8(Types.END_TURN).varLong(m.turn());
        } else if (message instanceof Heartbeat m) {
            out.u8(Types.HEARTBEAT).varLong(m.mark());
        } else if (message instanceof Hello m) {
            out.u8(Types.HELLO).i32(Types.MAGIC).varLong(m.oldestVersion()).varLong(m.newestVersion());
            out.optional(m.cluster(), ByteWriter::uuid);
            out.varLong(m.epoch()).varLong(m.mark());
        } else if (message instanceof Welcome m) {
            out.u8(Types.WELCOME).varLong(m.version()).uuid(m.cluster());
            out.varLong(m.epoch()).varLong(m.writer()).varLong(m.mark()).list(m.sites(), MessageWriter::writeSite);
        } else if (message instanceof PeerHello m) {
            m.member()
                    .write(out.u8(Types.PEER_HELLO)
                            .i32(Types.MAGIC)
                            .varLong(m.oldestVersion())
                            .varLong(m.newestVersion()));
            out.i64(m.run()).optional(m.cluster(), ByteWriter::uuid).bool(m.formed());
            out.list(m.seeds(), (to, seed) -> seed.write(to))
                    .bool(m.established())
                    .varLong(m.uptimeMillis());
        } else if (message instanceof Message.Token m) {
            out.u8(Types.TOKEN).string(m.secret());
        } else if (message instanceof RemoveNode m) {
            out.u8(Types.REMOVE_NODE).varLong(m.id()).string(m.node());
        } else {
            Goodbye m = (Goodbye) message;
            out.u8(Types.GOODBYE).u8(Types.FAREWELLS.indexOf(m.farewell())).string(m.reason());
        }
    }

    private static void writeReply(ByteWriter out, Reply reply) {
        if (reply instanceof Appended m) {
            out.u8(Types.APPENDED).varLong(m.id()).varLong(m.address()).varLong(m.previous());
        } else if (reply instanceof PageReply m) {
            out.u8(Types.PAGE_REPLY).varLong(m.id()).list(m.page().entries(), MessageWriter::writeStreamEntry);
            out.varLong(m.page().through()).bool(m.page().more());
        } else if (reply instanceof InvokeReply m) {
            out.u8(Types.INVOKE_REPLY).varLong(m.id()).varLong(m.at()).bytes(m.answer());
        } else if (reply instanceof MarkReply m) {
            out.u8(Types.MARK_REPLY).varLong(m.id()).varLong(m.mark()).varLong(m.turn());
        } else if (reply instanceof Conflicted m) {
            writeConflict(out.u8(Types.CONFLICTED).varLong(m.id()), m.conflict());
        } else if (reply instanceof EntryReply m) {
            EntryCodec.write(out.u8(Types.ENTRY_REPLY).varLong(m.id()), m.entry());
        } else if (reply instanceof BoundsReply m) {
            out.u8(Types.BOUNDS_REPLY).varLong(m.id());
            out.varLong(m.bounds().trimmedThrough()).varLong(m.bounds().tail());
        } else if (reply instanceof StretchReply m) {
            out.u8(Types.STRETCH_REPLY).varLong(m.id()).list(m.stretch().entries(), EntryCodec::write);
            out.varLong(m.stretch().through()).bool(m.stretch().whole());
        } else if (reply instanceof NamesReply m) {
            out.u8(Types.NAMES_REPLY)
                    .varLong(m.id())
                    .list(m.names(), ByteWriter::string)
                    .bool(m.more());
        } else if (reply instanceof StatusReply m) {
            NodeStatus status = m.status();
            out.u8(Types.STATUS_REPLY).varLong(m.id()).uuid(status.cluster()).varLong(status.epoch());
            out.varLong(status.mark()).varLong(status.diskBytes()).varLong(status.connections());
            out.optional(status.fullReason(), ByteWriter::string).varLong(status.copies());
            out.list(status.nodes(), MessageWriter::writeMemberStatus);
        } else if (reply instanceof Trimmed m) {
            out.u8(Types.TRIMMED).varLong(m.id()).varLong(m.trimmedThrough());
        } else {
            Refused m = (Refused) reply;
            out.u8(Types.REFUSED)
                    .varLong(m.id())
                    .u8(Types.REFUSALS.indexOf(m.refusal()))
                    .string(m.reason());
        }
    }

    private static void writeWrite(ByteWriter out, Write write) {
        EntryCodec.writePart(out, write.part());
        out.varLong(write.keys().length);
        for (long key : write.keys()) {
            out.i64(key);
        }
    }

    static void writeKey(ByteWriter out, KeyHash key) {
        out.i64(key.stream()).i64(key.key());
    }

    private static void writeStreamEntry(ByteWriter out, StreamEntry entry) {
        EntryCodec.writeOrigin(out.varLong(entry.address()), entry.origin());
        out.varLong(entry.commitMillis()).bytes(entry.payload());
    }

    static void writeConflict(ByteWriter out, Conflict conflict) {
        writeKey(out.u8(Types.CAUSES.indexOf(conflict.cause())), conflict.key());
    }

    private static void writeSite(ByteWriter out, Site site) {
        site.address().write(out);
        out.varLong(site.shards()).bool(site.self()).bool(site.appender());
    }

    private static void writeMemberStatus(ByteWriter out, NodeStatus.MemberStatus node) {
        node.member().write(out);
        out.choice(node.state()).bool(node.sequencer());
        out.varLong(node.shards()).varLong(node.missingAddresses()).varLong(node.diskBytes());
    }
}
