package dev.plait.benchmarks.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.cli.internal.DemoCommand;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The time includes starting the JVM. */
@Command(name = "startup", description = "Time a new JVM from its launch to the first result of a mem: store.")
@SuppressWarnings("NullAway.Init") // picocli fills the field.
public final class StartupCommand implements Callable<Integer> {
    @Mixin
    private Report report;

    /** Connects, opens an object, writes, and prints what it reads back. */
    public static final class FirstResult {
        private FirstResult() {}

        public static void main(String[] args) {
            try (Plait plait = Plait.connect("mem:")) {
                DemoCommand.Account account = plait.open("alice", DemoCommand.Account.class);
                account.deposit(100);
                System.out.println(account.balance());
            }
        }
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Double> millis = new ArrayList<>();
        for (int run = 0; run < (report.quick ? 1 : 11); run++) {
            long start = System.nanoTime();
            Process process = Jvms.start(Jvms.java(List.of(), FirstResult.class.getName()));
            String result = process.inputReader(UTF_8).readLine();
            millis.add((System.nanoTime() - start) / 1e6);
            if (process.waitFor() != 0 || !"100".equals(result)) {
                throw new PlaitException("The program failed; it printed " + result + " where 100 was due.");
            }
        }
        report.figure("startup/mem", "plait", "first-result", "ms", millis);
        return 0;
    }
}
