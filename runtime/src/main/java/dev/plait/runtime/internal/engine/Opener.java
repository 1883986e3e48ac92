package dev.plait.runtime.internal.engine;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Signature;
import dev.plait.runtime.internal.proxy.SharedProxy;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.view.ViewTable;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Opens, finds and creates objects, roots and children alike. */
@RequiredArgsConstructor
final class Opener {
    private final Engine engine;
    private final Codecs codecs;
    private final ViewTable views;
    private final Counters counters;

    /** By type and, for a collection that encodes its own keys, their format. */
    private final Map<List<Object>, ObjectClass> classes = new ConcurrentHashMap<>();

    /** A name, and how it is to be opened. */
    record Site(
            ObjectName name,
            Type type,
            Placement placement,
            @Nullable ObjectHandle parent) {}

    Object open(Site site) {
        ObjectHandle handle = handle(site, 0, true);
        Attempt attempt = handle.attempt();
        if (handle.past != null) {
            requireCompatible(
                    handle, handle.view.line().at(handle.past.address()).life());
        } else if (attempt == null) {
            handle.binding.createIfAbsent(null);
        } else {
            // What was there a while ago spares a round trip. If it has gone, its first use finds out.
            Op.Change own = attempt.changeOf(handle.view);
            Life life = own != null ? own.life() : handle.view.line().known().life();
            if (life == null && !attempt.isReadOnly()) {
                handle.binding.createIfAbsent(null);
            } else if (own != null
                    || life == null
                    || !life.signature().equals(handle.type().signature())) {
                requireCompatible(
                        handle, own != null ? life : handle.view.line().latest().life());
            }
        }
        return handle.type().newProxy(handle, null);
    }

    Optional<Object> find(Site site) {
        ObjectHandle handle = handle(site, 0, false);
        Lifeline line = handle.view.line();
        Attempt attempt = handle.attempt();
        Life life = attempt != null
                ? attempt.life(line)
                : (handle.past == null ? line.latest() : line.at(handle.past.address())).life();
        requireCompatible(handle, life);
        return life == null ? Optional.empty() : Optional.of(handle.type().newProxy(handle, null));
    }

    Object create(Site site, Object initial) {
        ObjectHandle handle = handleToCreate(site, initial);
        handle.binding.createIfAbsent(initial);
        return handle.type().newProxy(handle, initial);
    }

    /** Creates a child whose name nobody else can have thought of. */
    void createUnique(Site site, Object initial, long revision) {
        ObjectHandle handle = handleToCreate(site, initial);
        var unused = engine.transactions.within(attempt -> handle.binding.create(attempt, initial, revision));
    }

    Object pinned(Site site, long revision) {
        ObjectHandle handle = handle(site, revision, false);
        return handle.type().newProxy(handle, null);
    }

    private ObjectHandle handleToCreate(Site site, Object initial) {
        if (initial instanceof SharedProxy) {
            throw new PlaitException(
                    "The starting state of '" + site.name + "' is itself a shared object. Pass a plain one.");
        } else if (site.placement.past() != null) {
            throw new PlaitException("Cannot create '" + site.name + "' in the past. Use View.at with open or find.");
        }
        ObjectHandle handle = handle(site, 0, false);
        if (initial.getClass() != handle.type().rawClass()) {
            throw new PlaitException("The starting state of '" + site.name + "' is a "
                    + initial.getClass().getName() + ", and storing it as a " + site.type.getTypeName()
                    + " would lose the difference. Name its own class.");
        }
        return handle;
    }

    private static void requireCompatible(ObjectHandle handle, @Nullable Life life) {
        if (life != null) {
            handle.binding.requireCompatible(life);
        }
    }

    private ObjectHandle handle(Site site, long pin, boolean createsOnUse) {
        engine.requireUsable();
        ObjectClass type = classOf(site.type, site.placement.keys());
        ObjectHandle handle =
                new ObjectHandle(engine, views.get(site.name, type), site.placement, pin, createsOnUse, site.parent);
        if (handle.remote != null
                && site.parent == null
                && !Signature.isBuiltIn(type.signature().typeName())) {
            handle.remote.probe();
        }
        return handle;
    }

    private ObjectClass classOf(Type type, @Nullable KeyCodec<Object> keys) {
        List<Object> id = keys == null ? List.of(type) : List.of(type, keys);
        ObjectClass known = classes.get(id);
        if (known == null) {
            // Not computeIfAbsent: the class's static initializer runs here, and may itself open something.
            ObjectClass made =
                    new ObjectClass(type, codecs, keys, counters, () -> engine.log.deadline() - engine.log.nanos());
            known = Objects.requireNonNullElse(classes.putIfAbsent(id, made), made);
        }
        return known;
    }
}
