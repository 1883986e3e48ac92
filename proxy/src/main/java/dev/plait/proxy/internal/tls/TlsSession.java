package dev.plait.proxy.internal.tls;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.internal.tcnative.AsyncTask;
import io.netty.internal.tcnative.Buffer;
import io.netty.internal.tcnative.SSL;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The server's end of one TLS connection, as a filter from direct buffers to direct buffers. One thread owns it.
 *
 * <p>Netty's SslHandler is not used because it cannot half-close: its engine ends both directions at the peer's
 * close_notify. It also goes through SSLEngine a record at a time, and keeps a buffer of 17 KB for each connection.
 */
public final class TlsSession {
    /** Holds handshake messages and alerts until they are collected; longer ones take several turns. */
    private static final int CONTROL_BYTES = 2048;

    private static final int RECORD_BYTES = 16 << 10;
    private static final int RECORD_OVERHEAD_BYTES = 32;

    public enum Progress {
        DONE,
        NEEDS_INPUT,
        NEEDS_TASK
    }

    /** What was negotiated. */
    public record Details(
            String version,
            String cipher,
            @Nullable String protocol,
            boolean resumed,
            @Nullable X509Certificate client) {}

    private final TlsContext context;
    private final ByteBufAllocator allocator;
    private final long bio;
    private long ssl;
    private boolean peerClosed;

    public TlsSession(TlsContext context, ByteBufAllocator allocator) {
        this.context = context;
        this.allocator = allocator;
        this.ssl = context.newSsl();
        context.retain();
        this.bio = SSL.bioNewByteBuffer(ssl, CONTROL_BYTES);
    }

    /** Consumes what it can of the input. What it has to say, a failure's alert too, is added to the output. */
    public Progress handshake(ByteBuf in, ByteBuf out) throws SSLException {
        while (true) {
            offer(in);
            int result = SSL.doHandshake(live());
            int error = result == 1 ? SSL.SSL_ERROR_NONE : SSL.getError(ssl, result);
            withdraw(in);
            collectControl(out);
            if (error == SSL.SSL_ERROR_NONE) {
                return Progress.DONE;
            } else if (error == SSL.SSL_ERROR_WANT_READ) {
                return Progress.NEEDS_INPUT;
            } else if (error == SSL.SSL_ERROR_WANT_PRIVATE_KEY_OPERATION
                    || error == SSL.SSL_ERROR_WANT_CERTIFICATE_VERIFY) {
                return Progress.NEEDS_TASK;
            } else if (error != SSL.SSL_ERROR_WANT_WRITE) {
                throw failure();
            }
        }
    }

    /** Starts what the handshake waits for. {@code then} runs on any thread, and the session may be freed meanwhile. */
    public void startTask(Runnable then) {
        Runnable task = SSL.getTask(live());
        if (task instanceof AsyncTask async) {
            async.runAsync(then);
        } else {
            task.run();
            then.run();
        }
    }

    /** Consumes all of the input, and gives the plain text of its whole records to a sink that must not call back. */
    public void decrypt(ByteBuf in, Consumer<ByteBuf> sink) throws SSLException {
        int room = in.readableBytes();
        offer(in);
        try {
            while (room > 0 && !peerClosed) {
                ByteBuf plain = allocator.directBuffer(room);
                int error = fill(plain, room);
                if (plain.isReadable()) {
                    sink.accept(plain);
                } else {
                    plain.release();
                }
                peerClosed = error == SSL.SSL_ERROR_ZERO_RETURN;
                if (!peerClosed && error != SSL.SSL_ERROR_NONE && error != SSL.SSL_ERROR_WANT_READ) {
                    throw failure();
                }
                // A record that began in an earlier input can overfill the buffer.
                room = error == SSL.SSL_ERROR_NONE ? SSL.sslPending(ssl) + SSL.bioLengthByteBuffer(bio) : 0;
            }
        } finally {
            SSL.bioClearByteBuffer(bio);
        }
    }

    /** Whether the peer has sent close_notify. */
    public boolean peerClosed() {
        return peerClosed;
    }

    /** Consumes all of the input. */
    public ByteBuf encrypt(ByteBuf in) throws SSLException {
        live();
        ByteBuf out = allocator.directBuffer(sealedBytes(in));
        while (in.isReadable()) {
            int room = out.writableBytes();
            SSL.bioSetByteBuffer(bio, addressOf(out, out.writerIndex()), room, true);
            int result = SSL.writeToSSL(ssl, addressOf(in, in.readerIndex()), in.readableBytes());
            int error = result > 0 ? SSL.SSL_ERROR_NONE : SSL.getError(ssl, result);
            out.writerIndex(out.writerIndex() + room - SSL.bioLengthByteBuffer(bio));
            SSL.bioClearByteBuffer(bio);
            collectControl(out);
            if (result > 0) {
                in.skipBytes(result);
            } else if (error == SSL.SSL_ERROR_WANT_WRITE) {
                // Session tickets go out ahead of the first data.
                out.ensureWritable(CONTROL_BYTES);
            } else {
                out.release();
                throw failure();
            }
        }
        return out;
    }

    /** The close_notify, after anything else that is still to be said. */
    public ByteBuf closeOutput() {
        live();
        ByteBuf out = allocator.directBuffer(RECORD_OVERHEAD_BYTES);
        int result;
        do {
            result = SSL.shutdownSSL(ssl);
            collectControl(out);
        } while (result < 0 && SSL.getError(ssl, result) == SSL.SSL_ERROR_WANT_WRITE);
        SSL.clearError();
        return out;
    }

    /** The alert that explains a failure of {@link #decrypt}. */
    public ByteBuf alert() {
        ByteBuf out = allocator.directBuffer(RECORD_OVERHEAD_BYTES);
        collectControl(out);
        return out;
    }

    public boolean resumed() {
        return SSL.isSessionReused(live());
    }

    public Details details() throws SSLException {
        byte[] client = SSL.getPeerCertificate(live());
        try {
            return new Details(
                    SSL.getVersion(ssl),
                    SSL.getCipherForSSL(ssl),
                    SSL.getAlpnSelected(ssl),
                    resumed(),
                    client == null ? null : ClientTrust.decode(client));
        } catch (CertificateException e) {
            throw new SSLException(e);
        }
    }

    public void free() {
        if (ssl != 0) {
            SSL.freeSSL(ssl);
            ssl = 0;
            context.release();
        }
    }

    static long addressOf(ByteBuf buffer, int index) {
        if (buffer.hasMemoryAddress()) {
            return buffer.memoryAddress() + index;
        }
        if (!buffer.isDirect() || buffer.nioBufferCount() != 1) {
            throw new IllegalArgumentException("BoringSSL needs one direct buffer.");
        }
        ByteBuffer view = buffer.internalNioBuffer(index, buffer.capacity() - index);
        return Buffer.address(view) + view.position();
    }

    private int fill(ByteBuf plain, int room) {
        long address = addressOf(plain, 0);
        for (int filled = 0; filled < room; ) {
            int result = SSL.readFromSSL(ssl, address + filled, room - filled);
            if (result <= 0) {
                return SSL.getError(ssl, result);
            }
            filled += result;
            plain.writerIndex(filled);
            if (SSL.bioLengthByteBuffer(bio) == 0 && filled < room) {
                // BoringSSL never reads ahead, so another call would only allocate a buffer and find nothing.
                return SSL.SSL_ERROR_WANT_READ;
            }
        }
        return SSL.SSL_ERROR_NONE;
    }

    private static int sealedBytes(ByteBuf plain) {
        return plain.readableBytes() + (plain.readableBytes() / RECORD_BYTES + 1) * RECORD_OVERHEAD_BYTES;
    }

    private void offer(ByteBuf in) {
        live();
        if (in.isReadable()) {
            SSL.bioSetByteBuffer(bio, addressOf(in, in.readerIndex()), in.readableBytes(), false);
        }
    }

    private void withdraw(ByteBuf in) {
        in.skipBytes(in.readableBytes() - SSL.bioLengthByteBuffer(bio));
        SSL.bioClearByteBuffer(bio);
    }

    private void collectControl(ByteBuf out) {
        live();
        int length = SSL.bioLengthNonApplication(bio);
        if (length > 0) {
            out.ensureWritable(length);
            SSL.bioSetByteBuffer(bio, addressOf(out, out.writerIndex()), length, true);
            out.writerIndex(out.writerIndex() + SSL.bioFlushByteBuffer(bio));
            SSL.bioClearByteBuffer(bio);
        }
    }

    /** A use after {@link #free} must be an exception, and never a crash of the process. */
    private long live() {
        if (ssl == 0) {
            throw new IllegalStateException("The TLS session has been freed.");
        }
        return ssl;
    }

    /** BoringSSL's reasons look like {@code error:1000009c:SSL routines:OPENSSL_internal:HTTP_REQUEST}. */
    private static SSLException failure() {
        int code = SSL.getLastErrorNumber();
        String reason = code == 0 ? "CLOSED" : SSL.getErrorString(code);
        SSL.clearError();
        return new SSLException(reason.substring(reason.lastIndexOf(':') + 1));
    }
}
