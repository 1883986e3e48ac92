package dev.plait.runtime.internal.engine;

import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.engine.Recorder.Recorded;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.view.Moment;
import dev.plait.runtime.internal.view.ObjectView;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * One object's writes outside a transaction.
 *
 * <p>A blocking one is guarded, so it is refused if the object has gone. An asynchronous one cannot be, since a guard that
 * fails only for its age would cost it its place in the order. It names the revision instead, playback passes over it if
 * that has gone, and its future fails.
 */
@RequiredArgsConstructor
final class SingleWrites {
    private final LogAccess log;
    private final ObjectView view;
    private final Binding binding;
    private final @Nullable RemoteReads remote;

    /** Returns the entry's address. */
    long append(Recorded write) {
        List<Write> part = partOf(write, 0);
        for (long deadline = log.deadline(); ; ) {
            Lifeline.Known known = binding.alive();
            Proposal proposal =
                    new Proposal(part, 0, List.of(), 0, List.of(view.line().guard(known.through())));
            if (log.append(proposal, deadline).await() instanceof Outcome.Committed committed) {
                view.line().confirm(known.revision(), known.through(), committed.address());
                view.onWritten(committed, part.get(0).part().payload());
                return committed.address();
            }
            var unused = view.line().refresh();
        }
    }

    Result appendForResult(Recorded write, UnaryOperator<Result> finish) {
        AtomicReference<@Nullable Result> slot = expect(write);
        try {
            return resultOf(write, append(write), slot, finish);
        } finally {
            view.player().forget(write.call());
        }
    }

    CompletableFuture<@Nullable Object> appendAsync(
            Object proxy, Recorded write, boolean withResult, Callbacks callbacks) {
        long revision = binding.alive().revision();
        Proposal proposal = Proposal.unconditional(partOf(write, revision));
        AtomicReference<@Nullable Result> slot = write.isBlind() ? null : expect(write);
        CompletableFuture<@Nullable Object> future =
                callbacks.<Outcome, @Nullable Object>submit(() -> log.append(proposal, log.deadline()), outcome -> {
                    long address = ((Outcome.Committed) outcome).address();
                    requireApplied(write, revision, address);
                    Object result = slot == null
                            ? null
                            : resultOf(write, address, slot, UnaryOperator.identity())
                                    .deliver(proxy);
                    return withResult ? result : null;
                });
        if (slot != null) {
            var unused = future.whenComplete((result, failure) -> view.player().forget(write.call()));
        }
        return future;
    }

    private List<Write> partOf(Recorded write, long revision) {
        return List.of(view.player().payloadOf(revision, List.of(write.call())).toWrite(view.stream(), write.keys()));
    }

    private AtomicReference<@Nullable Result> expect(Recorded write) {
        var unused = binding.alive();
        if (remote == null) {
            view.load();
        }
        return view.player().expect(write.call());
    }

    private void requireApplied(Recorded write, long revision, long address) {
        long found;
        try {
            found = view.line().at(address).revision();
        } catch (PlaitException e) {
            throw landed(write, address, "whether the object was still there could not be seen", e);
        }
        if (found != revision) {
            throw binding.gone();
        }
    }

    /** The entry has landed, so no failure from here on may pass for one that wrote nothing. */
    private Result resultOf(
            Recorded write, long address, AtomicReference<@Nullable Result> slot, UnaryOperator<Result> finish) {
        Throwable failure;
        try {
            Result result = finish.apply(
                    remote != null ? remote.start(null, address - 1, write).get() : played(write, address, slot));
            if (result.lost() == null) {
                return result;
            }
            failure = result.lost();
        } catch (RuntimeException e) {
            failure = e;
        }
        throw landed(write, address, "its result could not be had", failure);
    }

    /** A view that skipped the entry for a checkpoint runs the call again on the version before it. */
    private Result played(Recorded write, long address, AtomicReference<@Nullable Result> slot) {
        try {
            if (slot.get() == null) {
                view.playThrough(address);
            }
        } catch (RuntimeException e) {
            if (slot.get() == null) {
                throw e;
            }
        }
        Result result = slot.get();
        return result != null
                ? result
                : view.reloadingIfLost(() -> view.player()
                        .speculate(new Moment(view, address - 1).read(Version::copy), write.call(), Player.Want.COPY));
    }

    private OutcomeUnknownException landed(Recorded write, long address, String but, Throwable cause) {
        OutcomeUnknownException unknown = new OutcomeUnknownException(
                write.operation() + " was written to '" + view.name() + "' at address " + address
                        + ", so do not repeat it, but " + but + ": " + cause,
                ClientLog.tokenOf(address));
        unknown.initCause(cause);
        return unknown;
    }
}
