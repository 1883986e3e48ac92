package dev.plait.cli.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.server.internal.node.Observer;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import lombok.extern.slf4j.Slf4j;

/** Counts and times a node's answers, in Micrometer's meters. */
@Slf4j
final class Traffic implements Observer {
    private static final Duration[] BUCKETS = LongStream.of(
                    50,
                    100,
                    250,
                    500,
                    1000,
                    2500,
                    5000,
                    10_000,
                    25_000,
                    50_000,
                    100_000,
                    250_000,
                    500_000,
                    1_000_000,
                    2_500_000,
                    10_000_000)
            .mapToObj(micros -> Duration.of(micros, ChronoUnit.MICROS))
            .toArray(Duration[]::new);

    final HotKeys hotKeys = new HotKeys();

    private final Map<Question, Timer> questions = new EnumMap<>(Question.class);
    private final Map<Conflict.Cause, Counter> aborts = new EnumMap<>(Conflict.Cause.class);
    private final Map<Message.Refusal, Counter> refusals = new EnumMap<>(Message.Refusal.class);
    private final Timer writes;
    private final Counter writtenBytes;
    private boolean faulted;

    Traffic(MeterRegistry registry) {
        writes = timer(registry, "write");
        for (Question question : Question.values()) {
            questions.put(question, timer(registry, label(question)));
        }
        for (Conflict.Cause cause : Conflict.Cause.values()) {
            aborts.put(
                    cause,
                    Counter.builder("plait.aborts")
                            .description("Writes that the sequencer refused")
                            .tag("cause", label(cause))
                            .register(registry));
        }
        for (Message.Refusal cause : Message.Refusal.values()) {
            refusals.put(
                    cause,
                    Counter.builder("plait.refusals")
                            .description("Requests that were not carried out")
                            .tag("cause", label(cause))
                            .register(registry));
        }
        writtenBytes = Counter.builder("plait.written.bytes")
                .description("Payload committed through this node")
                .register(registry);
    }

    static String label(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static Timer timer(MeterRegistry registry, String kind) {
        return Timer.builder("plait.requests")
                .description("From a request's arrival to its answer")
                .tag("kind", kind)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    @Override
    public void onAnswered(Question question, Reply reply, long nanos) {
        try {
            record(requireNonNull(questions.get(question)), reply, nanos);
        } catch (RuntimeException e) {
            onFault(e);
        }
    }

    @Override
    public void onWritten(Proposal proposal, Reply reply, long nanos) {
        try {
            recordWrite(proposal, reply, nanos);
        } catch (RuntimeException e) {
            onFault(e);
        }
    }

    private void recordWrite(Proposal proposal, Reply reply, long nanos) {
        record(writes, reply, nanos);
        if (reply instanceof Message.Conflicted refused) {
            requireNonNull(aborts.get(refused.conflict().cause())).increment();
            if (refused.conflict().cause() == Conflict.Cause.CHANGED) {
                hotKeys.onConflict(refused.conflict().key());
            }
        } else if (reply instanceof Message.Appended) {
            writtenBytes.increment((double) proposal.payloadBytes());
        }
        hotKeys.onWrite(proposal);
    }

    private void record(Timer timer, Reply reply, long nanos) {
        timer.record(nanos, TimeUnit.NANOSECONDS);
        if (reply instanceof Message.Refused refused) {
            onTurnedAway(refused);
        }
    }

    @Override
    public void onTurnedAway(Message.Refused refused) {
        try {
            requireNonNull(refusals.get(refused.refusal())).increment();
        } catch (RuntimeException e) {
            onFault(e);
        }
    }

    /** It is called on the node's loop, which must not stop for the sake of a meter. */
    private void onFault(RuntimeException e) {
        if (!faulted) {
            faulted = true;
            log.warn("A request was not counted, so the metrics may be too low. This is logged once.", e);
        }
    }
}
