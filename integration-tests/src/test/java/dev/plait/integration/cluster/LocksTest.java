package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import dev.plait.objects.SharedList;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocksTest extends WithCluster {
    private Process holder(String... arguments) throws IOException {
        List<String> command = Programs.java(Programs.THIS_JDK, LockHolder.class.getName());
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        closeLater(() -> process.destroyForcibly().waitFor());
        return process;
    }

    private static void signal(Process process, String name) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    private static void awaitMore(List<?> turns) throws InterruptedException {
        int before = turns.size();
        Eventually.holds("others take turns", () -> turns.size() > before + 5);
    }

    @Test
    void oneHolderAtATimeThroughKillsAndPauses() throws Exception {
        Cluster cluster = cluster();
        cluster.found(0, 1, 2);
        String url = cluster.url(0, 1, 2);
        SharedList<LockHolder.Turn> turns =
                SharedList.open(closeLater(Plait.connect(url)), "turns", LockHolder.Turn.class);
        List<Process> steady = List.of(holder(url), holder(url));

        Process sleeper = holder(url, "stop");
        assertThat(sleeper.inputReader().readLine()).isEqualTo("holding");
        signal(sleeper, "STOP");
        awaitMore(turns);
        sleeper.getOutputStream().close();
        signal(sleeper, "CONT");
        assertThat(sleeper.inputReader().readLine()).isEqualTo("fenced");

        Process victim = holder(url, "stop");
        assertThat(victim.inputReader().readLine()).isEqualTo("holding");
        victim.destroyForcibly();
        cluster.kill(cluster.sequencer(0, 1, 2));
        awaitMore(turns);

        assertThat(steady).allMatch(Process::isAlive);
        List<LockHolder.Turn> taken = List.copyOf(turns);
        assertThat(taken)
                .map(LockHolder.Turn::number)
                .isEqualTo(IntStream.range(0, taken.size()).boxed().toList());
        assertThat(taken).map(LockHolder.Turn::token).isSorted().doesNotHaveDuplicates();
    }
}
