package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.SharedMethod.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lombok.extern.slf4j.Slf4j;

/** Walks all constructors and methods of a shared class over one heap, until what each learns no longer affects another. */
@Slf4j
final class Analysis {
    private static final int MAX_ROUNDS = 5;

    // Limits count work and not time, so that a class gets the same verdict on every machine.
    private static final long WORK_PER_WALK = 200_000;
    private static final long WORK_IN_ALL = 1_000_000;
    private static final long WORK_PER_LATE_WALK = 10_000;

    private long work;

    final Class<?> shared;
    final ClassFiles files;
    final Heap heap = new Heap();
    final Set<Ref> self;
    final Set<Class<?>> initialized = new HashSet<>();

    /** The intercepted methods. */
    final Map<Code, Kind> kinds;

    Analysis(Class<?> shared, ClassFiles files, Map<Code, Kind> kinds) {
        this.shared = shared;
        this.files = files;
        this.kinds = kinds;
        Thing root = new Thing(Thing.Role.ROOT);
        root.type = shared;
        self = Set.of(new Ref(root, Ref.Owner.STATE, "", false));
    }

    long workPerWalk() {
        return work < WORK_IN_ALL ? WORK_PER_WALK : WORK_PER_LATE_WALK;
    }

    /** The effects of each constructor and intercepted method. */
    Map<Code, List<Effect>> run() {
        List<Code> roots = new ArrayList<>();
        for (Code code : files.methods(shared)) {
            if (code.node.name.equals("<init>")) {
                roots.add(code);
            }
        }
        roots.addAll(kinds.keySet());
        Map<Code, List<Effect>> effects = new LinkedHashMap<>();
        Set<Code> cutShort = new LinkedHashSet<>();
        int before = -1;
        for (int round = 0; round < MAX_ROUNDS && heap.version != before && work < WORK_IN_ALL; round++) {
            before = heap.version;
            for (Code root : roots) {
                Walk walk = new Walk(this, root, kinds.get(root) == Kind.TRANSACTIONAL);
                walk.run();
                work += walk.work;
                if (!walk.cutShort || !effects.containsKey(root)) {
                    effects.put(root, walk.effects);
                }
                if (walk.cutShort && cutShort.add(root)) {
                    log.warn("{} reaches too much code to be checked in full", root.place(null));
                }
            }
        }
        return effects;
    }
}
