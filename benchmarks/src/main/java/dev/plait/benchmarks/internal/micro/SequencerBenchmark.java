package dev.plait.benchmarks.internal.micro;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.thread.PlainLoop;
import dev.plait.sequencer.internal.Sequencer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The sequencer alone. It checks and records one key of a million for each address, and moves the mark for each batch. */
@State(Scope.Thread)
public class SequencerBenchmark {
    private static final int BATCH = 256;
    private static final int KEYS = 1 << 20;
    private static final NodeId NODE = new NodeId(new UUID(0, 1));

    private final PlainLoop clock = new PlainLoop("clock");
    private final Sequencer sequencer = new Sequencer(
            clock, (to, message) -> onMessage(message), Layout.alone(NODE).next(0, 0), Sequencer.DEFAULT_CONFLICT_KEYS);
    private long mark;
    private long granted;
    private int next;

    @Setup
    public void openWriter() {
        sequencer.onMessage(NODE, new NodeMessage.OpenWriter(0));
    }

    @TearDown
    public void close() {
        clock.close();
    }

    private void onMessage(NodeMessage message) {
        if (message instanceof NodeMessage.Verdicts verdicts) {
            for (NodeMessage.Verdict verdict : verdicts.verdicts()) {
                granted += verdict.granted() ? 1 : 0;
            }
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void address() {
        List<NodeMessage.Candidate> batch = new ArrayList<>(BATCH);
        for (int i = 0; i < BATCH; i++) {
            List<KeyHash> key = List.of(new KeyHash(1, 1L + next++ % KEYS));
            batch.add(new NodeMessage.Candidate(i, 1, key, mark, key, 0, List.of()));
        }
        next %= KEYS;
        sequencer.onMessage(NODE, new NodeMessage.Sequence(batch));
        if (granted != mark + BATCH) {
            throw new IllegalStateException("A candidate was refused.");
        }
        sequencer.onMessage(NODE, new NodeMessage.BatchStored(mark + 1, granted));
        mark = granted;
    }
}
