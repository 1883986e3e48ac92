package dev.plait.server.internal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultScenariosTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    private final SimulatedStore store = new SimulatedStore(1);
    private SimulatedStore.Client client;

    @BeforeEach
    void start() {
        store.start();
        client = store.client();
        store.await(client.append("s", "first"));
        store.loop.advance(SECOND);
    }

    @Test
    void nothingIsReadableOrAcknowledgedUntilItIsSynced() {
        store.diskStalled = true;
        Call<Outcome> write = client.append("s", "unsynced");
        store.loop.advance(SECOND);

        assertThat(write).isNotDone();
        assertThat(store.client().texts("s")).containsExactly("first");
        assertThat(store.await(store.client().snapshot())).isEqualTo(1);

        store.diskStalled = false;
        store.restart();
        assertThat(store.await(write)).hasFieldOrPropertyWithValue("address", 2L);
        assertThat(client.texts("s")).containsExactly("first", "unsynced");
    }

    @Test
    void droppingEveryThirdReplyAppliesEachWriteOnceAtItsOriginalAddress() {
        AtomicInteger replies = new AtomicInteger();
        store.loseReply = reply -> reply instanceof Appended && replies.incrementAndGet() % 3 == 0;

        for (int i = 2; i <= 30; i++) {
            assertThat(store.await(client.append("s", "w" + i))).hasFieldOrPropertyWithValue("address", (long) i);
            if (i % 7 == 0) {
                store.restart();
            }
        }

        assertThat(client.texts("s")).hasSize(30).doesNotHaveDuplicates();
    }

    @Test
    void writeThatArrivesAfterItsResendIsFenced() {
        store.requestDelayNanos = request -> 5 * SECOND.toNanos();
        Call<Outcome> write = client.append("s", "slow");
        store.loop.settle();
        store.requestDelayNanos = request -> 0;
        store.cutAnyConnection();

        store.await(write);
        store.loop.advance(SECOND.multipliedBy(10));

        assertThat(client.texts("s")).containsExactly("first", "slow");
    }

    @Test
    void writeThatWasGivenUpCannotLandAfterALaterOne() {
        client.timeout = SECOND;
        store.requestDelayNanos = request -> request instanceof Propose ? 5 * SECOND.toNanos() : 0;
        unknownOutcome(client.append("s", "older"));
        store.requestDelayNanos = request -> 0;
        store.cutAnyConnection();
        store.loop.settle();

        store.await(client.append("s", "newer"));
        store.loop.advance(SECOND.multipliedBy(10));

        assertThat(client.texts("s")).containsExactly("first", "newer");
    }

    @Test
    void tokenSettlesAWriteThatLanded() {
        store.diskStalled = true;
        String token = unknownOutcome(client.append("s", "late")).token();
        store.diskStalled = false;

        assertThat(store.client().outcome(token)).hasValue(2);
        store.restart();
        assertThat(client.outcome(token)).hasValue(2);
    }

    @Test
    void tokenSettlesForGoodAWriteThatIsStillOnItsWay() {
        client.timeout = SECOND;
        store.requestDelayNanos = request -> request instanceof Propose ? 5 * SECOND.toNanos() : 0;
        String token = unknownOutcome(client.append("s", "late")).token();

        assertThat(store.client().outcome(token)).isEmpty();

        store.loop.advance(SECOND.multipliedBy(10));
        assertThat(client.texts("s")).containsExactly("first");
    }

    @Test
    void trimmedEvidenceLeavesTheOutcomeUnknown() {
        store.diskStalled = true;
        String token = unknownOutcome(client.append("s", "late")).token();
        store.diskStalled = false;
        store.await(client.trim("s", 2));

        assertThatThrownBy(() -> client.outcome(token))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("trimmed");
    }

    @Test
    void trimThatLandedIsNeverSaidNotToHave() {
        store.diskStalled = true;
        String token = unknownOutcome(client.trim("s", 1)).token();
        store.diskStalled = false;

        assertThatThrownBy(() -> client.outcome(token)).hasMessageContaining("Repeat it");
    }

    @Test
    void damagedOrForeignTokenIsRefused() {
        store.diskStalled = true;
        String token = unknownOutcome(client.append("s", "late")).token();
        SimulatedStore other = new SimulatedStore(2);
        other.start();
        String mistyped = token.substring(0, 25) + (token.charAt(25) == 'A' ? 'B' : 'A') + token.substring(26);

        assertThatThrownBy(() -> client.outcome(mistyped)).hasMessageContaining("not a write's token");
        assertThatThrownBy(() -> other.client().outcome(token)).hasMessageContaining("Ask the store that");
    }

    @Test
    void writeThatWasNeverSentIsKnownNotToHaveHappened() {
        store.crash();
        store.loop.settle();

        assertThatThrownBy(() -> store.await(client.append("s", "never")))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("Could not reach plait://node:1");

        store.start();
        assertThat(client.texts("s")).containsExactly("first");
    }

    @Test
    void failedSyncAcknowledgesNothingAndStopsTheNodeUntilARestart() {
        store.disk.failNextSync();
        Call<Outcome> write = client.append("s", "second");
        Call<StreamPage> read = store.loop.runUntil(() -> store.failure != null, SECOND) ? client.page("s", 0) : null;
        store.loop.advance(SECOND.multipliedBy(5));

        assertThat(store.failure).hasMessageContaining("sync");
        assertThat(write).isNotDone();
        assertThat(read).isNotDone();

        store.restart();
        store.await(write);
        assertThat(client.texts("s")).containsExactly("first", "second");
    }

    @Test
    void fullDiskRefusesWritesServesReadsRestartsAndResumes() {
        store.disk.setFull(true);
        String large = "x".repeat(200_000);
        AtomicInteger written = new AtomicInteger(1);
        assertThatThrownBy(() -> {
                    for (; written.get() < 1000; written.incrementAndGet()) {
                        store.await(client.append("s", large));
                    }
                })
                .isInstanceOf(StoreFullException.class);

        store.restart();
        assertThat(client.texts("s")).hasSize(written.get());
        assertThat(store.await(client.trim("other", 1))).isInstanceOf(Outcome.Committed.class);
        assertThatThrownBy(() -> store.await(client.append("s", large))).isInstanceOf(StoreFullException.class);

        store.disk.setFull(false);
        store.loop.advance(SECOND.multipliedBy(5));
        store.await(client.append("s", large));
        assertThat(client.texts("s")).hasSize(written.get() + 1);
    }

    @Test
    void restartDoesNotAbortATransactionWhoseStreamsAreUnchanged() {
        store.await(client.append("other", "noise"));
        store.restart();

        assertThat(store.await(writeIfKeyUnchanged(1))).hasFieldOrPropertyWithValue("address", 3L);
    }

    @Test
    void restartDoesNotHideAConflict() {
        store.await(client.append("s", "rival"));
        store.restart();

        assertThat(store.await(writeIfKeyUnchanged(1)))
                .isInstanceOfSatisfying(
                        Outcome.Conflicted.class,
                        conflict -> assertThat(conflict.reason()).isEqualTo(ConflictException.Reason.FORGOTTEN));
    }

    @Test
    void commitTimeNeverGoesBackAcrossEpochs() {
        store.loop.jumpWallClock(Duration.ofDays(-1));
        store.restart();
        store.await(client.append("s", "second"));

        assertThat(client.entries("s").stream().map(StreamEntry::commitMillis).toList())
                .hasSize(2)
                .isSorted();
    }

    @Test
    void snapshotNeverJoinsAQuestionAskedBeforeIt() {
        SimulatedStore.Client writer = store.client();
        store.await(writer.snapshot());
        Call<Long> early = client.snapshot();
        Call<Long> late = client.snapshot();
        store.requestDelayNanos = request -> request instanceof GetMark ? SECOND.toNanos() : 0;
        store.await(early);
        store.await(writer.append("s", "second"));

        assertThat(store.await(late)).isEqualTo(2);
    }

    @Test
    void clientRefusesAStoreThatWasWiped() {
        store.crash();
        store.disk = new SimulatedDisk(2);
        store.start();

        assertThatThrownBy(() -> client.texts("s")).hasMessageContaining("right data directory");
    }

    private Call<Outcome> writeIfKeyUnchanged(long snapshot) {
        Write write = new Write(Part.data("s", new byte[1]), new long[] {7});
        KeyHash read = new KeyHash(KeyHash.hashStream("s"), 7);
        return client.propose(new Proposal(List.of(write), snapshot, List.of(read), 0), Map.of("s", snapshot));
    }

    private OutcomeUnknownException unknownOutcome(Call<Outcome> write) {
        OutcomeUnknownException unknown = catchThrowableOfType(OutcomeUnknownException.class, () -> store.await(write));
        assertThat(unknown).isNotNull();
        return unknown;
    }

    @Test
    void aGuardThatFailedUnheardIsNotTakenForALackOfRoom() {
        AtomicInteger refusals = new AtomicInteger();
        store.loseReply = reply -> reply instanceof Message.Conflicted && refusals.incrementAndGet() == 1;
        List<Write> write = List.of(Write.whole(Part.data("t", new byte[1])));
        List<Guard> stale = List.of(new Guard(KeyHash.hashStream("s"), 0));

        Call<Outcome> guarded = client.propose(new Proposal(write, 0, List.of(), 0, stale), Map.of());
        Call<Outcome> later = client.append("u", "later");

        assertThat(store.await(later)).isInstanceOf(Outcome.Committed.class);
        assertThat(store.await(guarded)).isInstanceOf(Outcome.Unguarded.class);
        assertThat(refusals).hasValue(2);
    }
}
