package dev.plait.protocol.internal.local;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import java.util.ArrayDeque;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A link whose two ends are on one loop. Messages pass as objects, and a sender must wait once one is left unread. */
public final class LocalLink implements Link {
    private final Loop loop;
    private final ArrayDeque<Message> inbox = new ArrayDeque<>();
    private final LocalLink other;
    private @Nullable Listener listener;
    private boolean scheduled;
    private boolean paused;
    private boolean backedUp;
    private boolean closed;
    private long received;

    private LocalLink(Loop loop, @Nullable LocalLink other) {
        this.loop = loop;
        this.other = other != null ? other : new LocalLink(loop, this);
    }

    /** Connects a listener to the one that {@code acceptor} makes for the far end, and returns the near end. */
    public static Link connect(Loop loop, Listener listener, Function<Link, Listener> acceptor) {
        LocalLink near = new LocalLink(loop, null);
        near.listener = listener;
        near.other.listener = acceptor.apply(near.other);
        return near;
    }

    @Override
    public void send(Message message) {
        if (!closed && !other.closed) {
            other.inbox.add(message);
            other.received++;
            other.wake();
        }
    }

    @Override
    public boolean isWritable() {
        return !other.backedUp;
    }

    @Override
    public void resume() {
        if (paused) {
            paused = false;
            wake();
        }
    }

    @Override
    public long received() {
        return received;
    }

    @Override
    public void close() {
        closed = true;
        inbox.clear();
        other.wake();
    }

    private void wake() {
        if (!scheduled) {
            scheduled = true;
            loop.execute(this::deliver);
        }
    }

    private void deliver() {
        scheduled = false;
        Listener to = requireNonNull(listener);
        while (!paused && !inbox.isEmpty()) {
            if (to.onMessage(inbox.element())) {
                inbox.poll();
            } else {
                paused = true;
                backedUp = true;
            }
        }
        if (backedUp && !paused && !closed && !other.closed) {
            backedUp = false;
            requireNonNull(other.listener).onWritable();
        }
        if (other.closed && !closed) {
            close();
            to.onClosed("the other end closed the connection", false);
        }
    }
}
