package dev.plait.integration.security;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.protocol.internal.tls.Pem;
import dev.plait.protocol.internal.wire.Frames;
import dev.plait.server.PlaitServer;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;

/** Sends any message to a port of a test's own server. */
final class Caller implements AutoCloseable {
    final Socket socket;

    private Caller(SSLContext context, int port) throws IOException {
        socket = context == null ? new Socket() : context.getSocketFactory().createSocket();
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        socket.setSoTimeout(30_000);
        socket.setTcpNoDelay(true);
    }

    static int portOf(PlaitServer server) {
        return Endpoint.parse(server.url().substring("plait://".length())).port();
    }

    static Caller withoutTls(int port) throws IOException {
        return new Caller(null, port);
    }

    /** Under TLS, but without a certificate. */
    static Caller anonymous(int port, Pki pki) throws Exception {
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        Certificate authority =
                Pem.read(pki.root().resolve("ca/ca.pem")).certificates().get(0);
        trusted.setCertificateEntry("ca", authority);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return new Caller(context, port);
    }

    static Caller with(int port, Path directory) throws Exception {
        Credentials credentials = Credentials.ofClient(directory, null, null);
        Caller caller = new Caller(credentials.dialing(), port);
        if (credentials.token() != null) {
            caller.send(new Message.Token(credentials.token()));
        }
        return caller;
    }

    /** One write, so that a refusal of the first cannot break the sending of the next. */
    void send(Message... messages) throws IOException {
        ByteWriter out = new ByteWriter();
        Stream.of(messages).forEach(message -> Frames.write(out, message));
        socket.getOutputStream().write(out.toArray());
    }

    Message ask(Message... messages) throws IOException {
        send(messages);
        return next();
    }

    Message greet() throws IOException {
        return ask(new Hello(1, 1, null, 0, 0));
    }

    /** The next message other than a heartbeat, or null once the connection has ended. */
    Message next() throws IOException {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        try {
            while (true) {
                int length = in.readInt();
                byte[] frame = ByteBuffer.allocate(Frames.HEADER_BYTES + length)
                        .putInt(length)
                        .array();
                in.readFully(frame, Integer.BYTES, frame.length - Integer.BYTES);
                Message message = Frames.read(frame, frame.length);
                if (!(message instanceof Heartbeat)) {
                    return message;
                }
            }
        } catch (EOFException | SocketException | SSLException closed) {
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
