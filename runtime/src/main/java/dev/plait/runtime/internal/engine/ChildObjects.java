package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Children;
import dev.plait.runtime.NoSuchObjectException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Ref;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Op;
import java.util.Optional;
import lombok.RequiredArgsConstructor;

/** The children of the object behind one proxy. */
@RequiredArgsConstructor
final class ChildObjects implements Children {
    private final Engine engine;
    private final ObjectHandle parent;

    @Override
    public <T> T open(String name, Class<T> type) {
        return type.cast(engine.opener.open(site(name, type)));
    }

    @Override
    public <T> Optional<T> find(String name, Class<T> type) {
        return engine.opener.find(site(name, type)).map(type::cast);
    }

    @Override
    public Ref create(Object initial) {
        long revision = Life.newRevision(engine.log.random());
        Ref child = new Ref("#" + Long.toString(revision, Character.MAX_RADIX), revision);
        engine.opener.createUnique(
                site(child.name(), requireNonNull(initial, "initial").getClass()), initial, revision);
        return child;
    }

    @Override
    public <T> T get(Ref child, Class<T> type) {
        if (child.revision() == 0) {
            throw new PlaitException(
                    "The reference to '" + child.name() + "' did not come from Plait. Get one from create.");
        }
        return type.cast(engine.opener.pinned(site(child.name(), type), child.revision()));
    }

    @Override
    public Ref renew(Ref child) {
        Lifeline line = new Lifeline(engine.log, writable(child.name()));
        return engine.transactions.within(attempt -> {
            Life life = attempt.life(line);
            if (life == null || life.revision() != child.revision()) {
                throw new NoSuchObjectException(
                        "The reference to '" + line.name() + "' is already dead. Read it from its parent again.");
            }
            Life renewed = new Life(Life.newRevision(engine.log.random()), life.signature(), life.given());
            attempt.change(line, new Op.Renewal(renewed));
            return new Ref(child.name(), renewed.revision());
        });
    }

    @Override
    public boolean delete(String name) {
        return engine.families.delete(writable(name));
    }

    private ObjectName writable(String child) {
        engine.requireUsable();
        parent.requirePresent("change a child of");
        return parent.view.line().name().child(child);
    }

    private Opener.Site site(String child, Class<?> type) {
        return new Opener.Site(parent.view.line().name().child(child), type, parent.placement, parent);
    }
}
