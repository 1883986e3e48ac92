package dev.plait.block.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.Request;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** The NBD protocol's requests and replies. */
@RequiredArgsConstructor
final class NbdTransmission {
    static final int ALLOCATION_CONTEXT = 1;

    private static final int REQUEST_MAGIC = 0x25609513;
    private static final int SIMPLE_MAGIC = 0x67446698;
    private static final int STRUCTURED_MAGIC = 0x668e33ef;
    private static final int REQUEST_BYTES = 28;

    private static final int CMD_READ = 0;
    private static final int CMD_WRITE = 1;
    private static final int CMD_DISC = 2;
    private static final int CMD_FLUSH = 3;
    private static final int CMD_TRIM = 4;
    private static final int CMD_WRITE_ZEROES = 6;
    private static final int CMD_BLOCK_STATUS = 7;

    private static final int FUA = 1;
    private static final int NO_HOLE = 1 << 1;
    private static final int DF = 1 << 2;
    private static final int REQ_ONE = 1 << 3;

    private static final int HAS_FLAGS = 1;
    private static final int READ_ONLY = 1 << 1;
    private static final int SEND_FLUSH = 1 << 2;
    private static final int SEND_FUA = 1 << 3;
    private static final int SEND_TRIM = 1 << 5;
    private static final int SEND_WRITE_ZEROES = 1 << 6;
    private static final int SEND_DF = 1 << 7;
    private static final int CAN_MULTI_CONN = 1 << 8;

    private static final int CHUNK_DONE = 1;
    private static final int CHUNK_NONE = 0;
    private static final int CHUNK_DATA = 1;
    private static final int CHUNK_STATUS = 5;
    private static final int CHUNK_ERROR = 0x8001;
    private static final int HOLE_AND_ZERO = 3;

    private static final int EPERM = 1;
    private static final int EIO = 5;
    private static final int EINVAL = 22;
    private static final int ENOSPC = 28;

    private final Session session;
    private final Exports.Attached volume;
    private final boolean structured;
    private final boolean mapped;

    private record Command(int type, int flags, long cookie, long offset, long length) {}

    /** Several connections are safe because they all reach the one family, whose flush covers every write. */
    static int flags(Exports.Export export, boolean structured) {
        return HAS_FLAGS
                | SEND_FLUSH
                | SEND_FUA
                | CAN_MULTI_CONN
                | (structured ? SEND_DF : 0)
                | (export.readOnly() ? READ_ONLY : SEND_TRIM | SEND_WRITE_ZEROES);
    }

    boolean step(ByteBuf in) {
        if (in.readableBytes() < REQUEST_BYTES) {
            return false;
        }
        int at = in.readerIndex();
        Command command = new Command(
                in.getUnsignedShort(at + 6),
                in.getUnsignedShort(at + 4),
                in.getLong(at + 8),
                in.getLong(at + 16),
                in.getUnsignedInt(at + 24));
        if (in.getInt(at) != REQUEST_MAGIC || command.type == CMD_DISC) {
            session.finish();
            return true;
        }
        long payload = command.type == CMD_WRITE ? command.length : 0;
        Request request = payload > Request.MAX_BYTES ? null : requestFor(command);
        if (request == null) {
            in.skipBytes(REQUEST_BYTES);
            session.skip(payload);
            session.begin(0);
            answer(command, 0, Status.INVALID, Unpooled.EMPTY_BUFFER);
            return true;
        }
        if (in.readableBytes() < REQUEST_BYTES + payload) {
            return false;
        }
        in.skipBytes(REQUEST_BYTES);
        if (payload > 0) {
            request.data = in.readRetainedSlice((int) payload);
        }
        long size = Session.sizeOf(request);
        session.begin(size);
        Session.run(
                volume, request, (command.flags & FUA) != 0, status -> answer(command, size, status, request.result));
        return true;
    }

    /** Null for an unknown command, or a flag that it cannot have. */
    private @Nullable Request requestFor(Command command) {
        int flags = command.flags & ~FUA;
        Request.Kind kind = switch (command.type) {
            case CMD_READ -> flags == 0 || (flags == DF && structured) ? Request.Kind.READ : null;
            case CMD_WRITE -> flags == 0 ? Request.Kind.WRITE : null;
            case CMD_FLUSH -> flags == 0 ? Request.Kind.FLUSH : null;
            case CMD_TRIM -> flags == 0 ? Request.Kind.DISCARD : null;
            case CMD_WRITE_ZEROES -> flags == 0 ? Request.Kind.DISCARD : flags == NO_HOLE ? Request.Kind.FILL : null;
            case CMD_BLOCK_STATUS -> mapped && (flags & ~REQ_ONE) == 0 ? Request.Kind.MAP : null;
            default -> null;
        };
        return kind == null ? null : new Request(kind, command.offset, command.length);
    }

    private void answer(Command command, long size, Status status, ByteBuf result) {
        ByteBuf header = session.context.alloc().ioBuffer(32);
        boolean chunked = structured && (command.type == CMD_READ || command.type == CMD_BLOCK_STATUS);
        ByteBuf body = Unpooled.EMPTY_BUFFER;
        if (status == Status.OK && command.type == CMD_READ) {
            body = result.retain();
        }
        if (!chunked) {
            header.writeInt(SIMPLE_MAGIC).writeInt(errorOf(command, status)).writeLong(command.cookie);
        } else if (status != Status.OK) {
            byte[] message = status.message.getBytes(UTF_8);
            chunk(header, command, CHUNK_ERROR, 6 + message.length).writeInt(errorOf(command, status));
            header.writeShort(message.length).writeBytes(message);
        } else if (command.type == CMD_BLOCK_STATUS) {
            int length = (command.flags & REQ_ONE) == 0 ? result.readableBytes() : 8;
            chunk(header, command, CHUNK_STATUS, 4 + length).writeInt(ALLOCATION_CONTEXT);
            for (int i = 0; i < length; i += 8) {
                header.writeInt(result.readInt()).writeInt(result.readInt() == 0 ? HOLE_AND_ZERO : 0);
            }
        } else if (body.isReadable()) {
            chunk(header, command, CHUNK_DATA, 8 + body.readableBytes()).writeLong(command.offset);
        } else {
            var unused = chunk(header, command, CHUNK_NONE, 0);
        }
        result.release();
        session.reply(size, header, body);
    }

    private static ByteBuf chunk(ByteBuf out, Command command, int type, int length) {
        return out.writeInt(STRUCTURED_MAGIC)
                .writeShort(CHUNK_DONE)
                .writeShort(type)
                .writeLong(command.cookie)
                .writeInt(length);
    }

    private static int errorOf(Command command, Status status) {
        return switch (status) {
            case OK -> 0;
            case NO_SPACE -> ENOSPC;
            case OUT_OF_RANGE -> command.type == CMD_WRITE || command.type == CMD_WRITE_ZEROES ? ENOSPC : EINVAL;
            case INVALID, MISMATCH -> EINVAL;
            case READ_ONLY, DENIED -> EPERM;
            case IO, CLOSED, MOVED -> EIO;
        };
    }
}
