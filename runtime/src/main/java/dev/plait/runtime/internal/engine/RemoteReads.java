package dev.plait.runtime.internal.engine;

import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.engine.Recorder.Recorded;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.Signature;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.remote.RemoteAnswer;
import dev.plait.runtime.internal.remote.RemoteCall;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.view.ObjectView;
import java.util.List;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** The client's end of one remote view. */
@RequiredArgsConstructor
final class RemoteReads {
    private final LogAccess log;
    private final ObjectView view;
    private final Binding binding;

    /** Fails unless the server has the class, in a version that answers as this client's would. */
    void probe() {
        var unused = send(StreamRange.LATEST, List.of(), null).get();
    }

    /** Sends an accessor's call or, in a transaction, a mutator's that is yet to be buffered. The supplier waits. */
    Supplier<Result> start(@Nullable Attempt attempt, long address, Recorded call) {
        if (attempt == null) {
            Supplier<RemoteAnswer> answer = send(address, List.of(call.call()), call.operation());
            return () -> resultOf(answer.get(), List.of(call.call()), call.operation());
        }
        List<Op> ops = attempt.readRemotely(view, call.keys());
        ops.add(call.call());
        Supplier<RemoteAnswer> asked = attempt.hasSnapshot()
                ? send(attempt.snapshot(), ops, call.operation())
                : sendFirst(attempt, ops, call.operation());
        return () -> {
            RemoteAnswer answer = asked.get();
            attempt.onRemoteRead(view, answer.found(), answer.timeRead());
            return resultOf(answer, ops, call.operation());
        };
    }

    /**
     * A transaction's first read brings its snapshot along. Several that leave together mostly meet the same mark, and one that
     * does not is made again.
     */
    private Supplier<RemoteAnswer> sendFirst(Attempt attempt, List<Op> ops, Operation last) {
        attempt.expectSnapshot();
        Call<InvokeReply> call = invoke(Invoke.NEW_SNAPSHOT, ops, last);
        return () -> {
            try {
                InvokeReply reply = call.await();
                if (attempt.offerSnapshot(reply.at())) {
                    return RemoteAnswer.decode(reply.answer());
                }
            } catch (TrimmedException overtaken) {
                // A newer mark follows.
            }
            return send(attempt.snapshot(), ops, last).get();
        };
    }

    private Supplier<RemoteAnswer> send(long address, List<Op> ops, @Nullable Operation last) {
        Call<InvokeReply> reply = invoke(address, ops, last);
        return () -> {
            try {
                return RemoteAnswer.decode(reply.await().answer());
            } catch (TrimmedException e) {
                throw view.line().tooOld(address);
            }
        };
    }

    private Call<InvokeReply> invoke(long address, List<Op> ops, @Nullable Operation last) {
        Signature signature = view.type().signature();
        byte[] behaviour = Signature.isBuiltIn(signature.typeName())
                ? new byte[0]
                : view.type()
                        .behaviour()
                        .describe(last == null ? null : last.method().method());
        byte[] call = new RemoteCall(signature.typeName(), signature.storedName(), behaviour, ops).encode();
        if (call.length > Limits.ENTRY_PAYLOAD_BYTES + Limits.PAGE_BYTES) {
            throw new TooLargeException("A call on the remote view of '" + view.name() + "' takes " + call.length
                    + " bytes with its transaction's writes, and the limit is 10 MiB. Pass less, or use a local view.");
        }
        return log.invoke(view.stream(), address, call, log.deadline());
    }

    private Result resultOf(RemoteAnswer answer, List<Op> ops, Operation operation) {
        binding.check(answer.revision());
        if (answer.found() != 0) {
            return answer.toResult(view.player(), operation);
        }
        Version version = new Version(view.type()).orElse(binding::absent);
        ops.subList(0, ops.size() - 1).forEach(op -> view.player().speculate(version, op, Player.Want.NOTHING));
        return view.player().speculate(version, ops.get(ops.size() - 1), Player.Want.COPY);
    }
}
