package dev.plait.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;

/** Just enough of an NBD client to say wrong things too. It takes simple replies. */
final class NbdClient implements AutoCloseable {
    static final int READ = 0;
    static final int WRITE = 1;
    static final int FLUSH = 3;
    static final int TRIM = 4;
    static final int ZEROES = 6;

    private final Socket socket;
    final DataInputStream in;
    final DataOutputStream out;
    byte[] data;

    NbdClient(String address) throws IOException {
        socket = new Socket(
                InetAddress.getLoopbackAddress(), Integer.parseInt(address.substring(address.lastIndexOf(':') + 1)));
        socket.setSoTimeout(40_000);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(socket.getInputStream());
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
        assertThat(new String(in.readNBytes(18), 0, 16, UTF_8)).isEqualTo("NBDMAGICIHAVEOPT");
        out.writeInt(3);
    }

    NbdClient(String address, String export) throws IOException {
        this(address);
        assertThat(go(export)).as(() -> new String(data, UTF_8)).isEqualTo(1);
    }

    int go(String export) throws IOException {
        byte[] name = export.getBytes(UTF_8);
        return option(
                7,
                ByteBuffer.allocate(6 + name.length)
                        .putInt(name.length)
                        .put(name)
                        .array());
    }

    void sendOption(int option, byte[] payload) throws IOException {
        out.write("IHAVEOPT".getBytes(UTF_8));
        out.writeInt(option);
        out.writeInt(payload.length);
        out.write(payload);
        out.flush();
    }

    /** Returns the type of the last reply. */
    int option(int option, byte[] payload) throws IOException {
        sendOption(option, payload);
        int type;
        do {
            in.skipNBytes(12);
            type = in.readInt();
            data = in.readNBytes(in.readInt());
        } while (type > 1);
        return type;
    }

    void send(int type, int flags, long offset, int length, byte[] payload) throws IOException {
        out.writeInt(0x25609513);
        out.writeShort(flags);
        out.writeShort(type);
        out.writeLong(77);
        out.writeLong(offset);
        out.writeInt(length);
        out.write(payload);
        out.flush();
    }

    /** Returns the error, or 0. */
    int call(int type, int flags, long offset, int length, byte... payload) throws IOException {
        send(type, flags, offset, length, payload);
        assertThat(in.readInt()).isEqualTo(0x67446698);
        int error = in.readInt();
        assertThat(in.readLong()).isEqualTo(77);
        data = in.readNBytes(type == READ && error == 0 ? length : 0);
        return error;
    }

    void writeAndFlush(long offset, byte[] bytes) throws IOException {
        assertThat(call(WRITE, 0, offset, bytes.length, bytes)).isZero();
        assertThat(call(FLUSH, 0, 0, 0)).isZero();
    }

    byte[] read(long offset, int length) throws IOException {
        assertThat(call(READ, 0, offset, length)).isZero();
        return data;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
