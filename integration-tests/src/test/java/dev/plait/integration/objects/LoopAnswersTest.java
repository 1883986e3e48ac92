package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.objects.SharedMap;
import dev.plait.objects.Update;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.local.Standpoint;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.remote.ViewHost;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.server.internal.host.BuiltInClasses;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a node's loop answers from views that leave their values in the journal. The test's thread plays loop and lane. */
class LoopAnswersTest extends WithServer {
    private static final int LARGE = 1000;

    private final Queue<Runnable> background = new ArrayDeque<>();
    private LogAccess log;
    private ViewHost host;
    private SharedMap<Integer, byte[]> rows;
    private int journalReads;

    // The client's last call, and what the real server made of it.
    private Invoke request;
    private byte[] expected;

    @BeforeEach
    void startHost() {
        log = LogClients.connect(url, Duration.ofSeconds(30), true);
        host = new ViewHost(
                log,
                new BuiltInClasses(),
                new ViewSettings(
                        Clock.systemUTC(),
                        4096,
                        4096,
                        background::add,
                        stream -> true,
                        (stream, address, offset, length) -> {
                            journalReads++;
                            return null;
                        }));
        Plait client = own(Fixtures.intercepted(url, (method, arguments, proceed) -> {
            Object result = proceed.call();
            if (method.equals("invoke")) {
                request = new Invoke(1, (String) arguments[0], (long) arguments[1], (byte[]) arguments[2]);
                expected = ((InvokeReply) ((Call<?>) result).await()).answer();
            }
            return result;
        }));
        rows = SharedMap.open(client, "rows", Integer.class, byte[].class, View.remote());
    }

    @AfterEach
    void closeLog() {
        log.close();
    }

    private StreamBounds bounds() {
        return log.bounds(request.stream(), log.deadline()).await();
    }

    /** Checks the answer, and returns whether the loop gave it. */
    private boolean isAnsweredAtOnce(int key) {
        var unused = rows.get(key);
        long tail = bounds().tail();
        int readsBefore = journalReads;
        Reply atOnce = host.answerAtOnce(
                request,
                new Standpoint(
                        tail,
                        tail,
                        after -> log.read(StreamRange.forward(request.stream(), after, tail), log.deadline())
                                .await()));
        assertThat(journalReads).as("the loop's reads of the journal").isEqualTo(readsBefore);
        Reply reply = atOnce != null ? atOnce : host.answer(request, tail, tail);
        assertThat(((InvokeReply) reply).answer()).isEqualTo(expected);
        return atOnce != null;
    }

    @Test
    void onlyCallsThatNeedTheJournalAreHandedOver() {
        rows.set(1, new byte[10]);
        assertThat(isAnsweredAtOnce(1)).as("before the view is loaded").isFalse();

        rows.set(2, new byte[LARGE]);
        assertThat(isAnsweredAtOnce(1)).isTrue();
        assertThat(isAnsweredAtOnce(2)).isFalse();

        rows.update(1, Update.addAt(0, 5));
        rows.update(2, Update.addAt(0, 7));
        assertThat(isAnsweredAtOnce(1))
                .as("behind an update of a value in the journal")
                .isFalse();
        assertThat(isAnsweredAtOnce(1)).isTrue();
        assertThat(isAnsweredAtOnce(2)).isTrue();
    }

    @Test
    void checkpointsGoOnAfterAValueThatNobodyReadsHasBeenTrimmed() {
        rows.set(-1, new byte[LARGE]);
        assertThat(isAnsweredAtOnce(1)).isFalse();
        for (int round = 0; round < 3; round++) {
            long before = bounds().trimmedThrough();
            int atOnce = 0;
            for (int i = 0; i < 30; i++) {
                rows.set(0, new byte[LARGE]);
                atOnce += isAnsweredAtOnce(1) ? 1 : 0;
                while (!background.isEmpty()) {
                    background.remove().run();
                }
            }
            Fixtures.trimAll(log);

            assertThat(atOnce).isGreaterThan(25);
            assertThat(bounds().trimmedThrough()).isGreaterThan(before);
        }
    }
}
