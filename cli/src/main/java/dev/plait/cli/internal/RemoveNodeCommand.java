package dev.plait.cli.internal;

import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.message.NodeStatus.MemberStatus;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.util.Comparator;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The cluster does the work, so interrupting this stops only the waiting, and running it again resumes that. */
@Command(name = "remove", description = "Have the other nodes take over a node's data, dead or alive, and remove it.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RemoveNodeCommand implements Callable<Integer> {
    private static final long POLL_MILLIS = 250;
    private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);
    private static final long STALL_NANOS = TimeUnit.MINUTES.toNanos(10);

    /** The commands under {@code plait node}. */
    @Command(name = "node", description = "Change a cluster's nodes.", subcommands = RemoveNodeCommand.class)
    public static final class Group {}

    @Spec
    private CommandSpec spec;

    @Mixin
    private StoreOption store = new StoreOption(30);

    @Parameters(paramLabel = "NODE", description = "Its address or id, as plait status shows it.")
    private String name;

    @Override
    public Integer call() throws InterruptedException {
        try (ThreadedLogClient client = store.connect()) {
            NodeStatus status = client.removeNode(name, client.deadline()).await();
            Member node = named(status);
            String shown = "";
            long shownNanos = System.nanoTime() - PROGRESS_NANOS;
            while (!isRemoved(status, node)) {
                String progress = progress(status);
                long quiet = System.nanoTime() - shownNanos;
                if (!progress.equals(shown) && quiet >= PROGRESS_NANOS) {
                    spec.commandLine().getErr().println(progress);
                    shown = progress;
                    shownNanos = System.nanoTime();
                } else if (quiet > STALL_NANOS) {
                    throw new PlaitException("The removal has made no progress for 10 minutes, though the cluster keeps"
                            + " trying. See plait status for a node that is down or full.");
                }
                Thread.sleep(POLL_MILLIS);
                // Asking again is harmless, and a node that dies before the next epoch takes the request with it.
                status = client.removeNode(node.id().incarnation().toString(), client.deadline())
                        .await();
            }
            spec.commandLine()
                    .getOut()
                    .println("removed " + node.id() + " at "
                            + Commands.printable(node.address().toString()));
            return 0;
        }
    }

    /** Of several nodes that have had one address, the one that is furthest from being removed. */
    private Member named(NodeStatus status) {
        String wanted = name.strip().toLowerCase(Locale.ROOT);
        return status.nodes().stream()
                .map(MemberStatus::member)
                .filter(member -> member.address().toString().equalsIgnoreCase(wanted)
                        || member.id().incarnation().toString().startsWith(wanted))
                .min(Comparator.comparing(Member::standing))
                .orElseThrow(() -> new PlaitException("The cluster has no node '" + name + "'. See plait status."));
    }

    private static boolean isRemoved(NodeStatus status, Member node) {
        return status.nodes().stream()
                .map(MemberStatus::member)
                .noneMatch(member -> member.id().equals(node.id()) && member.standing() != Member.Standing.REMOVED);
    }

    private static String progress(NodeStatus status) {
        long toCopy = status.nodes().stream()
                .mapToLong(MemberStatus::missingAddresses)
                .sum();
        return "Draining: the nodes have " + toCopy + " addresses left to copy.";
    }
}
