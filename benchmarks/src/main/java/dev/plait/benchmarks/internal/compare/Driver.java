package dev.plait.benchmarks.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.benchmarks.internal.Load;
import dev.plait.benchmarks.internal.Rows;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Locale;
import java.util.Scanner;
import java.util.concurrent.TimeUnit;

/** The client, in a JVM of its own. It answers each line of its input with one line of output. */
public final class Driver {

    private static final long START_NANOS = TimeUnit.MINUTES.toNanos(5);

    private Driver() {}

    /** Takes the class of the rows, their address and their number. */
    public static void main(String[] args) {
        PrintStream answers = System.out;
        // Some clients log to standard output.
        System.setOut(System.err);
        try {
            Rows store = connect(args[0], args[1]);
            Operations operations = Operations.loaded(store, Integer.parseInt(args[2]));
            answers.println("loaded");
            new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .forEach(line -> answers.println(answer(new Scanner(line).useLocale(Locale.ROOT), operations)));
        } catch (Exception | AssertionError e) {
            System.err.println(e + "\n" + e.getCause());
        }
        Runtime.getRuntime().halt(0);
    }

    private static Rows connect(String type, String address) throws ReflectiveOperationException, InterruptedException {
        for (long start = System.nanoTime(); ; Thread.sleep(500)) {
            Rows store = null;
            try {
                store = Class.forName(type)
                        .asSubclass(Rows.class)
                        .getConstructor(String.class)
                        .newInstance(address);
                var unused = store.get("probe");
                return store;
            } catch (Exception starting) {
                if (starting.getCause() instanceof LinkageError || System.nanoTime() - start > START_NANOS) {
                    throw starting;
                } else if (store != null) {
                    store.close();
                }
            }
        }
    }

    private static String answer(Scanner request, Operations operations) {
        String word = request.next();
        if (word.equals("check")) {
            operations.check();
            return "intact";
        }
        Work work = Work.valueOf(word);
        Load.Result result =
                Load.run(request.nextInt(), request.nextLong(), request.nextDouble(), thread -> operations.step(work));
        return result.opsPerSecond() + " " + result.medianMicros() + " " + result.p99Micros() + " " + result.failures();
    }
}
