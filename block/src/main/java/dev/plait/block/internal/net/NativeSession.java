package dev.plait.block.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.block.VolumeException;
import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.store.Request;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The gateway's end of the {@link Wire} protocol. */
public final class NativeSession extends Session {
    private static final Map<Integer, Request.Kind> KINDS =
            Arrays.stream(Request.Kind.values()).collect(Collectors.toUnmodifiableMap(kind -> kind.code, kind -> kind));

    private final Exports exports;
    private Exports.@Nullable Attached volume;
    private Exports.@Nullable Arrival arrival;

    private record Header(long tag, int kind, int flags, long offset, long length) {}

    public NativeSession(Exports exports, Budget budget) {
        super(budget);
        this.exports = exports;
    }

    @Override
    boolean step(ByteBuf in) {
        if (in.readableBytes() < Wire.REQUEST_BYTES) {
            return false;
        }
        int at = in.readerIndex();
        Header header = new Header(
                in.getLong(at),
                in.getUnsignedByte(at + 8),
                in.getUnsignedByte(at + 9),
                in.getLong(at + 10),
                in.getLong(at + 18));
        long size = in.getUnsignedInt(at + 26);
        boolean greeted = volume != null || arrival != null;
        if (!greeted && (header.kind != Wire.HELLO || header.offset != Wire.VERSION || size > Wire.MAX_HELLO_BYTES)) {
            refuse(
                    header,
                    Status.INVALID,
                    "This port speaks version 1 of Plait's block protocol. NBD has another port.");
            return true;
        }
        if (size > Wire.MAX_PAYLOAD_BYTES) {
            in.skipBytes(Wire.REQUEST_BYTES);
            skip(size);
            answerNow(header, Status.INVALID, Unpooled.EMPTY_BUFFER);
            return true;
        }
        if (in.readableBytes() < Wire.REQUEST_BYTES + size) {
            return false;
        }
        ByteBuf payload = in.skipBytes(Wire.REQUEST_BYTES).readSlice((int) size);
        if (volume != null) {
            onRequest(volume, header, payload);
        } else if (arrival != null) {
            onParcel(arrival, header, payload.retain());
        } else {
            onHello(header, payload.toString(UTF_8));
        }
        return true;
    }

    private void onHello(Header header, String text) {
        int colon = text.lastIndexOf(':');
        Exports.Ticket ticket = new Exports.Ticket(
                text.substring(0, Math.max(0, colon)),
                text.substring(colon + 1),
                peer(),
                header.flags == Wire.FOR_GATEWAY);
        Consumer<PlaitException> refused = failure -> refuse(
                header,
                failure instanceof VolumeException e && e.reason() == VolumeException.Reason.DENIED
                        ? Status.DENIED
                        : Status.CLOSED,
                String.valueOf(failure.getMessage()));
        if (header.flags == Wire.FOR_MIGRATION) {
            await(
                    exports.receive(ticket),
                    family -> {
                        arrival = family;
                        welcome(header, new Exports.Export(0, false));
                    },
                    refused);
        } else {
            await(
                    exports.attach(ticket),
                    attached -> {
                        volume = attached;
                        welcome(header, attached.export());
                    },
                    refused);
        }
    }

    private void welcome(Header header, Exports.Export export) {
        answerNow(
                header,
                Status.OK,
                Unpooled.buffer().writeLong(export.sizeBytes()).writeBoolean(export.readOnly()));
    }

    private void refuse(Header header, Status status, String message) {
        answerNow(header, status, Unpooled.copiedBuffer(message, UTF_8));
        finish();
    }

    private void onRequest(Exports.Attached to, Header header, ByteBuf payload) {
        Request.Kind kind = KINDS.get(header.kind);
        boolean hasMetadata = (header.flags & Wire.METADATA) != 0;
        long blocks = header.length / Blocks.SIZE;
        boolean fits = header.length >= 0
                && header.length <= Request.MAX_BYTES
                && (kind == Request.Kind.READ || payload.readableBytes() >= blocks * Long.BYTES);
        if (kind == null || (header.flags & ~(Wire.DURABLE | Wire.METADATA)) != 0 || (hasMetadata && !fits)) {
            answerNow(header, Status.INVALID, Unpooled.EMPTY_BUFFER);
            return;
        }
        Request request = new Request(kind, header.offset, header.length);
        long[] metadata = hasMetadata ? new long[(int) blocks] : null;
        if (metadata != null && kind != Request.Kind.READ) {
            Wire.decode(payload, metadata);
        }
        request.metadata = metadata;
        request.data = payload.retain();
        long size = sizeOf(request);
        begin(size);
        run(to, request, (header.flags & Wire.DURABLE) != 0, status -> {
            ByteBuf result = request.result;
            if (status != Status.OK) {
                result.release();
                result = Unpooled.EMPTY_BUFFER;
            } else if (metadata != null && kind == Request.Kind.READ) {
                result = Unpooled.wrappedBuffer(result, Wire.encode(metadata));
            }
            answer(header, size, status, result);
        });
    }

    private void onParcel(Exports.Arrival family, Header header, ByteBuf payload) {
        int size = payload.readableBytes();
        begin(size);
        Consumer<Status> done = status -> {
            payload.release();
            answer(header, size, status, Unpooled.EMPTY_BUFFER);
        };
        if (header.kind == Wire.PARCEL) {
            family.unpack(payload, done);
        } else if (header.kind == Request.Kind.FLUSH.code) {
            family.flush(done);
        } else {
            done.accept(Status.INVALID);
        }
    }

    private void answerNow(Header header, Status status, ByteBuf payload) {
        begin(0);
        answer(header, 0, status, payload);
    }

    private void answer(Header header, long size, Status status, ByteBuf payload) {
        ByteBuf head =
                context.alloc().ioBuffer(Wire.REPLY_BYTES).writeLong(header.tag).writeByte(status.code);
        reply(size, head.writeInt(payload.readableBytes()), payload);
    }
}
