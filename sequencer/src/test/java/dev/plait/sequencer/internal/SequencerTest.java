package dev.plait.sequencer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import dev.plait.protocol.internal.message.NodeMessage.BatchStored;
import dev.plait.protocol.internal.message.NodeMessage.Candidate;
import dev.plait.protocol.internal.message.NodeMessage.ClaimTurn;
import dev.plait.protocol.internal.message.NodeMessage.FenceWriter;
import dev.plait.protocol.internal.message.NodeMessage.Mark;
import dev.plait.protocol.internal.message.NodeMessage.OpenWriter;
import dev.plait.protocol.internal.message.NodeMessage.Sequence;
import dev.plait.protocol.internal.message.NodeMessage.Verdict;
import dev.plait.protocol.internal.message.NodeMessage.Verdicts;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.SimulatedLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Transcripts: each step sends one message and names all that the sequencer says in return. */
class SequencerTest {
    private static final NodeId NODE = new NodeId(new UUID(0, 1));
    private static final List<KeyHash> NONE = List.of();
    private static final List<KeyHash> HOT = List.of(new KeyHash(1, 1));
    private static final List<KeyHash> COLD = List.of(new KeyHash(1, 2));
    private static final long SECOND = 1_000_000_000L;

    private final SimulatedLoop loop = new SimulatedLoop();
    private final List<NodeMessage> said = new ArrayList<>();
    private final Sequencer sequencer = new Sequencer(
            loop,
            (to, message) -> said.add(message),
            Layout.alone(new Member(NODE, new Endpoint("node", 1), true, true, Member.Standing.STAYING))
                    .next(10, 0),
            1000);

    @BeforeEach
    void openTwoWriters() {
        assertThat(send(new OpenWriter(0))).containsExactly("mark 10 grant 1");
        assertThat(send(new OpenWriter(0))).containsExactly("mark 10 grant 2");
    }

    @Test
    void refusedTransactionTakesNoAddress() {
        Sequence batch = new Sequence(List.of(
                new Candidate(0, 1, HOT, 10, HOT, 0, List.of()),
                new Candidate(0, 2, HOT, 10, HOT, 0, List.of()),
                new Candidate(0, 2, COLD, 10, COLD, 0, List.of())));
        assertThat(send(batch)).containsExactly("11", "CHANGED", "12");
    }

    @Test
    void snapshotFromBeforeTheEpochIsForgotten() {
        assertThat(write(1, HOT, 9, HOT, 0)).containsExactly("FORGOTTEN");
    }

    @Test
    void markStopsAtAGap() {
        blind(1, HOT);
        blind(1, HOT);
        assertThat(send(new BatchStored(12, 12))).isEmpty();
        assertThat(send(new AskMark(0))).containsExactly("mark 10 grant 0");
        assertThat(send(new BatchStored(11, 11))).containsExactly("spread 12");
    }

    @Test
    void fenceWaitsForWhatWasGrantedAndStopsTheRest() {
        assertThat(blind(1, HOT)).containsExactly("11");
        assertThat(send(new FenceWriter(0, 1, 1))).isEmpty();
        assertThat(blind(1, HOT)).containsExactly("fenced");
        assertThat(send(new BatchStored(11, 11))).containsExactly("spread 11", "mark 11 grant 0");
    }

    @Test
    void fenceOfAnEarlierEpochSparesTheWriterWithThatNumberNow() {
        assertThat(send(new FenceWriter(0, 0, 1))).containsExactly("mark 10 grant 0");
        assertThat(blind(1, HOT)).containsExactly("11");
    }

    @Test
    void commitTimeIgnoresAClockThatJumpsBack() {
        blind(1, HOT);
        long before = ((Verdicts) said.get(0)).commitMillis();
        loop.jumpWallClock(Duration.ofHours(-1));
        blind(1, HOT);
        assertThat(((Verdicts) said.get(0)).commitMillis()).isEqualTo(before);
    }

    @Test
    void turnHoldsOthersOffUntilItsCommit() {
        blind(2, HOT);
        assertThat(send(new ClaimTurn(0, 1, HOT, SECOND))).isEmpty();
        assertThat(send(new BatchStored(11, 11))).containsExactly("spread 11", "mark 11 grant 1");
        assertThat(write(2, HOT, 11, HOT, 0)).containsExactly("YIELDED");
        assertThat(blind(2, COLD)).containsExactly("12");
        assertThat(blind(1, HOT)).as("parked").isEmpty();
        assertThat(blind(1, COLD)).as("kept in order behind it").isEmpty();

        assertThat(write(1, HOT, 11, HOT, 1)).containsExactly("13", "14", "15");
    }

    @Test
    void turnEndsByItselfAndParkedWritesGoBeforeTheNext() {
        assertThat(send(new ClaimTurn(0, 1, HOT, Long.MAX_VALUE))).containsExactly("mark 10 grant 1");
        assertThat(send(new ClaimTurn(0, 1, HOT, SECOND))).isEmpty();
        assertThat(blind(2, HOT)).isEmpty();

        loop.advance(Duration.ofNanos(Sequencer.MAX_TURN_NANOS));

        assertThat(transcript()).containsExactly("11");
        assertThat(send(new BatchStored(11, 11))).containsExactly("spread 11", "mark 11 grant 2");
    }

    @Test
    void olderTurnWinsWhenTwoWriteEachOthersKeys() {
        send(new ClaimTurn(0, 1, HOT, SECOND));
        send(new ClaimTurn(0, 2, COLD, SECOND));
        assertThat(write(2, HOT, 10, COLD, 2)).containsExactly("YIELDED");
        send(new ClaimTurn(0, 2, COLD, SECOND));
        assertThat(write(1, COLD, 10, HOT, 1)).containsExactly("11");
    }

    @Test
    void lostHolderFreesItsKeysAndItsOwnParkedWritesNeverLand() {
        send(new ClaimTurn(0, 1, HOT, SECOND));
        blind(1, HOT);
        blind(2, HOT);
        assertThat(send(new FenceWriter(0, 1, 1))).containsExactly("fenced", "11");
    }

    @Test
    void fullLineGivesAPlainSnapshot() {
        for (int i = 0; i < Turns.MAX_IN_LINE; i++) {
            send(new ClaimTurn(0, 1, HOT, SECOND));
        }
        assertThat(send(new ClaimTurn(0, 1, HOT, SECOND))).containsExactly("mark 10 grant 0");
    }

    private List<String> blind(long writer, List<KeyHash> writes) {
        return write(writer, writes, 0, NONE, 0);
    }

    private List<String> write(long writer, List<KeyHash> writes, long snapshot, List<KeyHash> reads, long turn) {
        return send(new Sequence(List.of(new Candidate(0, writer, writes, snapshot, reads, turn, List.of()))));
    }

    private List<String> send(NodeMessage.ToSequencer message) {
        said.clear();
        sequencer.onMessage(NODE, message);
        return transcript();
    }

    private List<String> transcript() {
        List<String> lines = new ArrayList<>();
        for (NodeMessage message : said) {
            if (message instanceof Verdicts verdicts) {
                long address = verdicts.first();
                for (Verdict v : verdicts.verdicts()) {
                    lines.add(
                            v.granted()
                                    ? "" + address++
                                    : v.fenced()
                                            ? "fenced"
                                            : v.conflict().cause().name());
                }
            } else if (message instanceof Answer answer) {
                lines.add("mark " + answer.mark() + " grant " + answer.grant());
            } else {
                lines.add("spread " + ((Mark) message).mark());
            }
        }
        return lines;
    }
}
