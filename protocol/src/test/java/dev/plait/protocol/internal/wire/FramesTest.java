package dev.plait.protocol.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Envelope;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.NodeMessage;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FramesTest {
    @Test
    void everyKindOfMessageSurvivesTheWire() {
        Set<Class<?>> kinds = new HashSet<>(List.of(Message.class.getPermittedSubclasses()));
        for (Class<?> family : List.of(Reply.class, Message.Request.class)) {
            kinds.remove(family);
            kinds.addAll(List.of(family.getPermittedSubclasses()));
        }
        for (Message message : SampleMessages.ALL) {
            byte[] frame = SampleMessages.frame(message);
            assertThat(Frames.read(frame, frame.length))
                    .usingRecursiveComparison()
                    .isEqualTo(message);
            kinds.remove(message.getClass());
        }
        assertThat(kinds).as("kinds without a sample").isEmpty();
    }

    @Test
    void everyKindOfMessageBetweenNodesSurvivesTheWire() {
        Set<Class<?>> kinds = new HashSet<>(List.of(NodeMessage.class.getDeclaredClasses()));
        kinds.removeIf(kind -> !kind.isRecord() || !NodeMessage.class.isAssignableFrom(kind));
        for (NodeMessage body : SampleMessages.BETWEEN_NODES) {
            byte[] frame = SampleMessages.frame(new Envelope(9, body));
            assertThat(Frames.read(frame, frame.length))
                    .usingRecursiveComparison()
                    .isEqualTo(new Envelope(9, body));
            kinds.remove(body.getClass());
        }
        assertThat(kinds).as("kinds without a sample").isEmpty();
    }

    @Test
    void anyFlippedBitIsNoticed() {
        for (Message message : SampleMessages.ALL) {
            byte[] frame = SampleMessages.frame(message);
            for (int bit = 0; bit < frame.length * 8; bit++) {
                byte[] damaged = frame.clone();
                damaged[bit / 8] ^= (byte) (1 << (bit % 8));
                assertThatThrownBy(() -> Frames.read(damaged, damaged.length)).isInstanceOf(MalformedException.class);
            }
        }
    }

    @Test
    void helloAndGoodbyeKeepTheirBytes() {
        assertThat(body(new Hello(1, 2, null, 3, 4))).isEqualTo("01504c41540102000304");
        assertThat(body(new Goodbye(Farewell.INCOMPATIBLE, "no"))).isEqualTo("0302026e6f");
    }

    @Test
    void helloOfALaterVersionMayCarryMore() {
        byte[] longer = HexFormat.of().parseHex("01504c41540709000304ffff");
        assertThat(MessageReader.read(new ByteReader(longer))).isEqualTo(new Hello(7, 9, null, 3, 4));
    }

    @Test
    void lengthIsJudgedBeforeAnythingIsBuffered() {
        int http = ByteBuffer.wrap("GET ".getBytes(UTF_8)).getInt();
        for (int length : new int[] {0, -1, http, Limits.FRAME_BYTES + 1}) {
            assertThatThrownBy(() -> Frames.size(length, Limits.FRAME_BYTES)).isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void morePartsThanAnEntryCanHoldAreRefusedBeforeTheyFillTheHeap() {
        List<Write> writes = Collections.nCopies(1 << 20, Write.whole(Part.data("", new byte[0])));
        byte[] frame = SampleMessages.frame(new Message.Propose(new Origin(1, 1, 1), Proposal.unconditional(writes)));

        assertThatThrownBy(() -> Frames.read(frame, frame.length)).isInstanceOf(MalformedException.class);
    }

    private static String body(Message message) {
        byte[] frame = SampleMessages.frame(message);
        return HexFormat.of().formatHex(frame, Frames.HEADER_BYTES, frame.length);
    }
}
