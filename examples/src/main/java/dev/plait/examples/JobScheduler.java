package dev.plait.examples;

import dev.plait.objects.SharedCounter;
import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedQueue;
import dev.plait.runtime.Plait;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives each job a machine to itself (Balakrishnan et al., "Tango", SOSP 2013, section 4). It is highly available without a
 * leader: all its state is in shared objects, so any number of servers run it at once, and one may die at any moment.
 */
public final class JobScheduler {
    private final Plait plait;
    private final SharedCounter lastId;
    private final SharedQueue<Long> waiting;
    private final SharedQueue<String> free;
    private final SharedMap<Long, String> running;

    public JobScheduler(Plait plait) {
        this.plait = plait;
        this.lastId = SharedCounter.open(plait, "scheduler/last-id");
        this.waiting = SharedQueue.open(plait, "scheduler/waiting", Long.class);
        this.free = freeMachines(plait);
        this.running = SharedMap.open(plait, "scheduler/running", Long.class, String.class);
    }

    /** Another service, such as one for backups, can poll a machine from this without opening the other objects. */
    public static SharedQueue<String> freeMachines(Plait plait) {
        return SharedQueue.open(plait, "scheduler/free", String.class);
    }

    /** Takes in a machine that is new, or was borrowed. One that is free or busy already stays as it is. */
    public void offer(String machine) {
        plait.transact(() -> {
            if (!free.contains(machine) && !running.containsValue(machine)) {
                free.add(machine);
                dispatch();
            }
        });
    }

    /** Returns the id of a job that starts as soon as a machine is free. */
    public long submit() {
        return plait.transact(() -> {
            long id = lastId.addAndGet(1);
            waiting.add(id);
            dispatch();
            return id;
        });
    }

    /** Passes the job's machine on. Saying so twice does no harm. */
    public void finish(long id) {
        plait.transact(() -> {
            String machine = running.remove(id);
            if (machine != null) {
                offer(machine);
            }
        });
    }

    /** The machine of each job that has one. */
    public Map<Long, String> running() {
        return plait.snapshot(() -> new TreeMap<>(running));
    }

    private void dispatch() {
        while (!waiting.isEmpty() && !free.isEmpty()) {
            running.set(waiting.remove(), free.remove());
        }
    }

    public static void main(String[] args) {
        try (Plait plait = Plait.connect(args.length > 0 ? args[0] : "mem:")) {
            JobScheduler scheduler = new JobScheduler(plait);
            scheduler.offer("machine-" + plait.address());
            long first = scheduler.submit();
            scheduler.submit();
            System.out.println("running " + scheduler.running().keySet());
            scheduler.finish(first);
            System.out.println("running " + scheduler.running().keySet());
        }
    }
}
