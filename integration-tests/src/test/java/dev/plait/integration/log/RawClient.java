package dev.plait.integration.log;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.wire.Frames;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** Speaks to a test's own server byte by byte. */
public final class RawClient implements AutoCloseable {
    private final Socket socket = new Socket();

    public RawClient(String url) throws IOException {
        int port = Endpoint.parse(url.substring("plait://".length())).port();
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        socket.setSoTimeout(60_000);
    }

    public static byte[] frame(Message message) {
        ByteWriter out = new ByteWriter();
        Frames.write(out, message);
        return out.toArray();
    }

    public Welcome greet() throws IOException {
        write(frame(new Hello(1, 1, null, 0, 0)));
        return (Welcome) next();
    }

    public void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    /** The next message other than a heartbeat, or null once the server has closed the connection. */
    public Message next() throws IOException {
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
        } catch (EOFException | SocketException closed) {
            return null;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
