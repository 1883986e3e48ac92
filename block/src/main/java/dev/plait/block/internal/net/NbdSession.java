package dev.plait.block.internal.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.store.Request;
import dev.plait.runtime.PlaitException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.SslContext;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The NBD protocol's fixed newstyle negotiation. {@link NbdTransmission} takes over from it. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class NbdSession extends Session {
    private static final long NBDMAGIC = 0x4e42444d41474943L;
    private static final long IHAVEOPT = 0x49484156454f5054L;
    private static final long REPLY_MAGIC = 0x3e889045565a9L;
    private static final int FIXED_NEWSTYLE = 1;
    private static final int NO_ZEROES = 2;

    private static final int OPT_EXPORT_NAME = 1;
    private static final int OPT_ABORT = 2;
    private static final int OPT_LIST = 3;
    private static final int OPT_STARTTLS = 5;
    private static final int OPT_INFO = 6;
    private static final int OPT_GO = 7;
    private static final int OPT_STRUCTURED_REPLY = 8;
    private static final int OPT_LIST_META_CONTEXT = 9;
    private static final int OPT_SET_META_CONTEXT = 10;

    private static final int REP_ACK = 1;
    private static final int REP_SERVER = 2;
    private static final int REP_INFO = 3;
    private static final int REP_META_CONTEXT = 4;
    private static final int ERR_UNSUP = 0x80000001;
    private static final int ERR_POLICY = 0x80000002;
    private static final int ERR_INVALID = 0x80000003;
    private static final int ERR_TLS_REQD = 0x80000005;
    private static final int ERR_UNKNOWN = 0x80000006;
    private static final int ERR_TOO_BIG = 0x80000009;

    private static final int INFO_EXPORT = 0;
    private static final int INFO_BLOCK_SIZE = 3;
    private static final int MAX_OPTION_BYTES = 64 << 10;
    private static final String ALLOCATION = "base:allocation";

    private final Exports exports;

    /** If it is there, clients must use it. */
    private final @Nullable SslContext tls;

    private int clientFlags = -1;
    private boolean encrypted;
    private boolean structured;

    /** The export for which block status has been negotiated. */
    private @Nullable String mapped;

    private @Nullable NbdTransmission transmission;

    public NbdSession(Exports exports, Budget budget, @Nullable SslContext tls) {
        super(budget);
        this.exports = exports;
        this.tls = tls;
    }

    @Override
    public void channelActive(ChannelHandlerContext unused) {
        context.writeAndFlush(
                Unpooled.buffer().writeLong(NBDMAGIC).writeLong(IHAVEOPT).writeShort(FIXED_NEWSTYLE | NO_ZEROES));
    }

    @Override
    boolean step(ByteBuf in) {
        if (transmission != null) {
            return transmission.step(in);
        }
        if (in.readableBytes() < (clientFlags < 0 ? 4 : 16)) {
            return false;
        }
        if (clientFlags < 0) {
            clientFlags = in.readInt();
            if ((clientFlags & ~(FIXED_NEWSTYLE | NO_ZEROES)) != 0) {
                finish();
            }
            return true;
        }
        int option = in.getInt(in.readerIndex() + 8);
        long length = in.getUnsignedInt(in.readerIndex() + 12);
        if (in.getLong(in.readerIndex()) != IHAVEOPT || (option == OPT_EXPORT_NAME && length > MAX_OPTION_BYTES)) {
            finish();
        } else if (length > MAX_OPTION_BYTES) {
            in.skipBytes(16);
            skip(length);
            refuse(option, ERR_TOO_BIG, "An option may have at most 64 KiB.");
        } else if (in.readableBytes() < 16 + length) {
            return false;
        } else {
            ByteBuf data = in.skipBytes(16).readSlice((int) length);
            try {
                onOption(option, data, in.isReadable());
            } catch (IndexOutOfBoundsException e) {
                refuse(option, ERR_INVALID, "The option's lengths do not add up.");
            }
        }
        return true;
    }

    private void onOption(int option, ByteBuf data, boolean moreFollows) {
        if (tls != null && !encrypted && option != OPT_STARTTLS && option != OPT_ABORT) {
            if (option == OPT_EXPORT_NAME) {
                finish();
            } else {
                refuse(option, ERR_TLS_REQD, "This gateway speaks only TLS. Use an nbds:// address.");
            }
            return;
        }
        switch (option) {
            case OPT_EXPORT_NAME -> onExportName(data.toString(UTF_8));
            case OPT_ABORT -> {
                acknowledge(option);
                finish();
            }
            case OPT_LIST -> {
                requireEnd(data);
                await(exports.names(), this::list, failure -> refuse(option, ERR_POLICY, failure.getMessage()));
            }
            case OPT_STARTTLS -> {
                requireEnd(data);
                startTls(moreFollows);
            }
            case OPT_STRUCTURED_REPLY -> {
                requireEnd(data);
                structured = true;
                acknowledge(option);
            }
            case OPT_INFO, OPT_GO -> onInfo(option, data);
            case OPT_LIST_META_CONTEXT, OPT_SET_META_CONTEXT -> onMetaContext(option, data);
            default -> refuse(option, ERR_UNSUP, "The gateway does not know this option.");
        }
    }

    private static void requireEnd(ByteBuf data) {
        if (data.isReadable()) {
            throw new IndexOutOfBoundsException();
        }
    }

    private static String readText(ByteBuf data) {
        return data.readSlice((int) Math.min(data.readUnsignedInt(), Integer.MAX_VALUE))
                .toString(UTF_8);
    }

    private Exports.Ticket ticket(String export) {
        int colon = export.indexOf(':');
        return new Exports.Ticket(
                colon < 0 ? export : export.substring(0, colon),
                colon < 0 ? null : export.substring(colon + 1),
                peer(),
                false);
    }

    private void list(List<String> names) {
        for (String name : names) {
            byte[] bytes = name.getBytes(UTF_8);
            send(OPT_LIST, REP_SERVER, Unpooled.buffer().writeInt(bytes.length).writeBytes(bytes));
        }
        acknowledge(OPT_LIST);
    }

    private void startTls(boolean moreFollows) {
        if (tls == null) {
            refuse(OPT_STARTTLS, ERR_POLICY, "This gateway has no certificate. Start it with --cert and --key.");
        } else if (encrypted) {
            refuse(OPT_STARTTLS, ERR_INVALID, "TLS has been started already.");
        } else if (moreFollows) {
            // What came in the clear must not pass for having come under TLS.
            finish();
        } else {
            acknowledge(OPT_STARTTLS);
            context.pipeline().addFirst(tls.newHandler(context.alloc()));
            encrypted = true;
        }
    }

    /** This old form has no way to refuse but closing. */
    private void onExportName(String name) {
        await(
                exports.attach(ticket(name)),
                volume -> {
                    ByteBuf reply = Unpooled.buffer().writeLong(volume.export().sizeBytes());
                    reply.writeShort(NbdTransmission.flags(volume.export(), structured));
                    context.writeAndFlush(reply.writeZero((clientFlags & NO_ZEROES) == 0 ? 124 : 0));
                    transmission = new NbdTransmission(this, volume, structured, name.equals(mapped));
                },
                failure -> finish());
    }

    private void onInfo(int option, ByteBuf data) {
        String name = readText(data);
        requireEnd(data.skipBytes(2 * data.readUnsignedShort()));
        Consumer<PlaitException> refused = failure -> refuse(option, ERR_UNKNOWN, failure.getMessage());
        if (option == OPT_INFO) {
            await(exports.describe(ticket(name)), export -> describe(option, export), refused);
            return;
        }
        await(
                exports.attach(ticket(name)),
                volume -> {
                    describe(option, volume.export());
                    transmission = new NbdTransmission(this, volume, structured, name.equals(mapped));
                },
                refused);
    }

    private void describe(int option, Exports.Export export) {
        ByteBuf about = Unpooled.buffer().writeShort(INFO_EXPORT).writeLong(export.sizeBytes());
        send(option, REP_INFO, about.writeShort(NbdTransmission.flags(export, structured)));
        ByteBuf sizes = Unpooled.buffer().writeShort(INFO_BLOCK_SIZE);
        send(option, REP_INFO, sizes.writeInt(1).writeInt(Blocks.SIZE).writeInt(Request.MAX_BYTES));
        acknowledge(option);
    }

    private void onMetaContext(int option, ByteBuf data) {
        boolean sets = option == OPT_SET_META_CONTEXT;
        if (sets) {
            mapped = null;
        }
        String name = readText(data);
        long queries = data.readUnsignedInt();
        boolean matches = !sets && queries == 0;
        for (long i = 0; i < queries; i++) {
            String query = readText(data);
            matches |= query.equals(ALLOCATION) || (!sets && query.equals("base:"));
        }
        requireEnd(data);
        if (sets && !structured) {
            refuse(option, ERR_INVALID, "Negotiate structured replies first.");
            return;
        }
        if (matches) {
            ByteBuf found = Unpooled.buffer().writeInt(sets ? NbdTransmission.ALLOCATION_CONTEXT : 0);
            send(option, REP_META_CONTEXT, found.writeBytes(ALLOCATION.getBytes(UTF_8)));
            mapped = sets ? name : mapped;
        }
        acknowledge(option);
    }

    private void acknowledge(int option) {
        send(option, REP_ACK, Unpooled.EMPTY_BUFFER);
    }

    private void refuse(int option, int error, @Nullable String message) {
        send(option, error, Unpooled.copiedBuffer(String.valueOf(message), UTF_8));
    }

    private void send(int option, int type, ByteBuf data) {
        ByteBuf reply =
                Unpooled.buffer().writeLong(REPLY_MAGIC).writeInt(option).writeInt(type);
        context.writeAndFlush(reply.writeInt(data.readableBytes()).writeBytes(data));
    }
}
