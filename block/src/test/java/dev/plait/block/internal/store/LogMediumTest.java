package dev.plait.block.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.block.internal.device.Loop;
import dev.plait.block.internal.device.Status;
import dev.plait.block.internal.net.Sockets;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoopGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LogMediumTest {
    private final Plait plait = Plait.connect("mem:");
    private final EventLoopGroup group = Sockets.loops(1, "test");
    private final Loop loop = Loop.of(group.next());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void close() {
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        threads.shutdown();
        plait.close();
    }

    /** Each owner believes that its lease lasts, as one with a wrong clock would. */
    private LogMedium takeOver() {
        return new LogMedium(plait, 1, loop, threads, threads, () -> true, () -> {});
    }

    private static Status commit(LogMedium medium, byte[] records, boolean opens, boolean closes) {
        CompletableFuture<Status> result = new CompletableFuture<>();
        medium.commit(Unpooled.wrappedBuffer(records), opens, closes, result::complete);
        return result.join();
    }

    private static void write(LogMedium medium, int extent) {
        CompletableFuture<Status> result = new CompletableFuture<>();
        medium.write(
                (long) extent * medium.extentBlocks(),
                Unpooled.wrappedBuffer(new byte[4096]),
                (status, address) -> result.complete(status));
        assertThat(result.join()).isEqualTo(Status.OK);
    }

    private static List<Integer> lengths(LogMedium medium) {
        List<Integer> lengths = new ArrayList<>();
        medium.replay(commit -> lengths.add(commit.readableBytes()));
        return lengths;
    }

    @Test
    void aFormerOwnerCommitsNothingWhateverItsClockSays() {
        LogMedium old = takeOver();
        assertThat(commit(old, new byte[3 << 20], false, false)).isEqualTo(Status.OK);
        LogMedium next = takeOver();
        assertThat(commit(old, new byte[1], false, false)).isEqualTo(Status.CLOSED);
        assertThat(commit(next, new byte[2], false, false)).isEqualTo(Status.OK);
        assertThat(commit(old, new byte[1], false, false)).isEqualTo(Status.CLOSED);
        assertThatThrownBy(() -> old.keepOnly(Set.of())).hasMessageContaining("taken it over");
        assertThat(lengths(takeOver())).containsExactly(3 << 20, 2);
    }

    @Test
    void aFormerOwnerThatFreesAnExtentLateTrimsNothingOfItsSuccessor() {
        LogMedium old = new LogMedium(plait, 1, loop, Runnable::run, threads, () -> true, () -> {});
        write(old, 0);
        write(old, 1);
        assertThat(commit(old, new byte[1], false, false)).isEqualTo(Status.OK);
        write(takeOver(), 0);
        write(old, 2);
        old.free(0);
        old.free(1);
        assertThat(plait.log().streams("plait.volumes:1:", "", 10))
                .contains("plait.volumes:1:0")
                .doesNotContain("plait.volumes:1:1");
    }

    @Test
    void aFailureOfTheStoreCutsClientsOffOnceTheLeaseHasEnded() {
        LogMedium leased = takeOver();
        LogMedium lapsed = new LogMedium(plait, 2, loop, threads, threads, () -> false, () -> {});
        plait.close();
        assertThat(commit(leased, new byte[1], false, false)).isEqualTo(Status.IO);
        assertThat(commit(lapsed, new byte[1], false, false)).isEqualTo(Status.CLOSED);
    }

    @Test
    void aClaimantThatWasPausedCannotFenceItsSuccessor() {
        List<LogMedium> successor = new ArrayList<>();
        assertThatThrownBy(() ->
                        new LogMedium(plait, 1, loop, threads, threads, () -> true, () -> successor.add(takeOver())))
                .isInstanceOf(ConflictException.class);
        assertThat(commit(successor.get(0), new byte[1], false, false)).isEqualTo(Status.OK);
    }

    @Test
    void aWholeCheckpointReplacesWhatCameBefore() {
        LogMedium medium = takeOver();
        commit(medium, new byte[1], false, false);
        commit(medium, new byte[2], true, false);
        assertThat(lengths(medium)).containsExactly(1, 2);
        commit(medium, new byte[3], false, true);
        assertThat(commit(medium, new byte[4], false, false)).isEqualTo(Status.OK);
        assertThat(lengths(takeOver())).containsExactly(2, 3, 4);
    }
}
