package dev.plait.integration.cluster;

import dev.plait.objects.LeaseLostException;
import dev.plait.objects.SharedList;
import dev.plait.objects.SharedLock;
import dev.plait.runtime.Plait;
import java.time.Duration;

/**
 * Appends the next number to a list, having read its size outside the transaction, so that only the lock keeps the
 * numbers apart. With a second argument it stops in its first turn until it reads a line.
 */
public final class LockHolder {
    private LockHolder() {}

    record Turn(int number, long token) {}

    public static void main(String[] arguments) throws Exception {
        try (Plait plait = Plait.connect(arguments[0])) {
            SharedLock lock = SharedLock.open(plait, "lock", Duration.ofSeconds(4));
            SharedList<Turn> turns = SharedList.open(plait, "turns", Turn.class);
            for (boolean stops = arguments.length > 1; ; stops = false) {
                lock.lock();
                try {
                    Turn turn = new Turn(turns.size(), lock.token());
                    if (stops) {
                        System.out.println("holding");
                        System.in.read();
                    }
                    plait.transact(() -> {
                        lock.check();
                        turns.add(turn);
                    });
                } catch (LeaseLostException e) {
                    System.out.println("fenced");
                } finally {
                    lock.unlock();
                }
                Thread.sleep(20);
            }
        }
    }
}
