package dev.plait.integration.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever one connection does costs that connection only. */
class BadConnectionsTest {
    @TempDir
    Path directory;

    private PlaitServer server;
    private Plait bystander;
    private RawClient raw;

    @BeforeEach
    void start() throws IOException {
        server = PlaitServer.builder().data(directory).listen("127.0.0.1:0").start();
        bystander = Plait.connect(server.url());
        bystander.log().append("s", new byte[1 << 20]);
        raw = new RawClient(server.url());
    }

    @AfterEach
    void bystanderIsUnharmedAndNothingElseWasWritten() throws IOException {
        try (PlaitServer stopping = server;
                Plait client = bystander;
                RawClient socket = raw) {
            assertThat(client.log().append("s", new byte[1])).isEqualTo(2);
        }
    }

    @Test
    void anotherProtocol() throws IOException {
        raw.write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
        assertThat(raw.next()).isNull();
    }

    @Test
    void anotherVersionIsToldWhatToUpgrade() throws IOException {
        raw.write(RawClient.frame(new Hello(7, 9, null, 0, 0)));

        Goodbye goodbye = (Goodbye) raw.next();
        assertThat(goodbye.farewell()).isEqualTo(Farewell.INCOMPATIBLE);
        assertThat(goodbye.reason()).contains("versions 7 to 9", "Upgrade");
    }

    @Test
    void aNewerClientIsServedInTheNewestVersionThatBothSpeak() throws IOException {
        raw.write(RawClient.frame(new Hello(Message.OLDEST_VERSION, Message.NEWEST_VERSION + 3, null, 0, 0)));
        assertThat(((Message.Welcome) raw.next()).version()).isEqualTo(Message.NEWEST_VERSION);
        raw.write(RawClient.frame(new GetMark(1)));
        assertThat(raw.next()).isInstanceOf(Message.MarkReply.class);
    }

    @Test
    void aClientLeavesAServerThatChoosesAVersionItDidNotOffer() throws Exception {
        try (ServerSocket newer = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Plait> client =
                    CompletableFuture.supplyAsync(() -> Plait.connect("plait://127.0.0.1:" + newer.getLocalPort()));
            try (Socket socket = newer.accept()) {
                socket.getOutputStream()
                        .write(RawClient.frame(new Message.Welcome(99, UUID.randomUUID(), 1, 1, 0, List.of())));
                assertThatThrownBy(client::join)
                        .hasMessageContaining("protocol version 99, which this client did not offer");
            }
        }
    }

    @Test
    void requestBeforeTheHandshake() throws IOException {
        raw.write(RawClient.frame(new GetMark(1)));
        assertThat(((Goodbye) raw.next()).reason()).contains("before the handshake");
    }

    @Test
    void writeWithAChangedByte() throws IOException {
        byte[] frame = RawClient.frame(propose(raw.greet(), List.of(write("s", 100))));
        frame[50] ^= 1;
        raw.write(frame);
        assertThat(raw.next()).isNull();
    }

    @Test
    void halfAFrameThenSilence() throws IOException {
        byte[] frame = RawClient.frame(propose(raw.greet(), List.of(write("s", 200_000))));
        raw.write(Arrays.copyOf(frame, frame.length / 2));
        assertThat(raw.next()).isNull();
    }

    @Test
    void writeUnderAnotherWritersId() throws IOException {
        Welcome own = raw.greet();
        raw.write(RawClient.frame(propose(
                new Welcome(1, own.cluster(), own.epoch(), own.writer() - 1, 0, List.of()), List.of(write("s", 1)))));
        assertThat(((Goodbye) raw.next()).reason()).contains("another connection's id");
    }

    @Test
    void invalidEntriesCostOnlyTheirRequest() throws IOException {
        Welcome welcome = raw.greet();
        List<Refusal> refusals = new ArrayList<>();
        for (List<Write> writes : List.of(
                List.<Write>of(),
                List.of(write("", 1)),
                List.of(write("s", 1), write("s", 1)),
                List.of(write("s", Limits.ENTRY_PAYLOAD_BYTES + 1)))) {
            raw.write(RawClient.frame(propose(welcome, writes)));
            refusals.add(((Refused) raw.next()).refusal());
        }
        assertThat(refusals).containsExactly(Refusal.INVALID, Refusal.INVALID, Refusal.INVALID, Refusal.TOO_LARGE);
    }

    @Test
    void frameThatArrivesByteByByte() throws IOException {
        raw.greet();
        for (byte b : RawClient.frame(new GetMark(9))) {
            raw.write(new byte[] {b});
            bystander.address();
        }
        assertThat(raw.next()).isEqualTo(new MarkReply(9, 1, 0));
    }

    @Test
    void slowReaderIsHeldBackAndThenGetsEveryReply() throws IOException {
        raw.greet();
        for (int id = 0; id < 200; id++) {
            raw.write(RawClient.frame(new ReadEntry(id, 1)));
        }
        assertThat(bystander.log().tail("s")).isEqualTo(1);

        Set<Long> answered = new HashSet<>();
        for (int i = 0; i < 200; i++) {
            answered.add(((EntryReply) raw.next()).id());
        }
        assertThat(answered).hasSize(200);
    }

    private static Write write(String stream, int bytes) {
        return Write.whole(Part.data(stream, new byte[bytes]));
    }

    private static Propose propose(Welcome welcome, List<Write> writes) {
        return new Propose(new Origin(welcome.epoch(), welcome.writer(), 1), Proposal.unconditional(writes));
    }
}
