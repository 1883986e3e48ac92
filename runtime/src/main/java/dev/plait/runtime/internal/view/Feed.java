package dev.plait.runtime.internal.view;

import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.internal.client.LogAccess;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Fetches one stream for one view, sharing round trips among its readers.
 *
 * <p>At most one round is in flight. A reader that arrives meanwhile cannot use it, as it may miss a write that was
 * acknowledged since, so it joins the next, which the client's loop sends the moment the first is answered. No thread
 * has to wake up in between. Answers wait in a short inbox for whichever reader gets to play them.
 */
@RequiredArgsConstructor
final class Feed {
    /** Pages beyond this are dropped, and fetched again if they are needed. */
    private static final int MAX_PAGES = 8;

    private static final int MAX_OWN_PAGES = 2;

    private final LogAccess log;
    private final String stream;

    // Guarded by this, which is never held while waiting.
    private final Deque<Fetched> inbox = new ArrayDeque<>(1);
    private long played;
    private boolean inFlight;
    private @Nullable Round next;

    private record Fetched(long after, StreamPage page) {}

    /** Completes with the mark or, if it failed, with nothing. */
    private record Round(long deadline, CompletableFuture<OptionalLong> mark) {}

    /** Returns a mark that covers every write acknowledged before this call, usually with the entries in the inbox. */
    long fetchLatest() {
        long deadline = log.deadline();
        Round round;
        boolean send;
        synchronized (this) {
            send = !inFlight;
            inFlight = true;
            round = next != null ? next : new Round(deadline, new CompletableFuture<>());
            next = send ? null : round;
        }
        if (send) {
            send(round);
        }
        try {
            OptionalLong mark = round.mark().get();
            if (mark.isPresent()) {
                return mark.getAsLong();
            }
        } catch (InterruptedException e) {
            throw Gate.interrupted();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
        // The round had another reader's deadline. Asking alone gets this one its full time, and its own exception.
        long after = fetchedThrough();
        StreamPage page = log.read(StreamRange.forward(stream, after, StreamRange.LATEST), deadline)
                .await();
        keep(after, page);
        return page.through();
    }

    /** A page that continues from {@code after}, though it may begin earlier or run past {@code target}. */
    StreamPage pageAfter(long after, long target, long deadline) {
        StreamPage page = fetchedAfter(after);
        return page != null
                ? page
                : log.read(StreamRange.forward(stream, after, target), deadline).await();
    }

    /** Such a page, if one is here already. */
    synchronized @Nullable StreamPage fetchedAfter(long after) {
        onPlayed(after);
        return inbox.isEmpty() ? null : inbox.getFirst().page();
    }

    /** Drops the pages that are used up, or that no longer join on because the view was discarded. */
    synchronized void onPlayed(long through) {
        played = through;
        while (!inbox.isEmpty()
                && (inbox.getFirst().page().completeThrough() <= through
                        || inbox.getFirst().after() > through)) {
            inbox.removeFirst();
        }
    }

    synchronized long fetchedThrough() {
        return inbox.isEmpty()
                ? played
                : Math.max(played, inbox.getLast().page().completeThrough());
    }

    /** Takes a page that came unasked, if it joins on. */
    synchronized void offer(long after, StreamPage page) {
        if (played != 0 && after <= fetchedThrough()) {
            keep(after, page);
        }
    }

    /** The same for a write of this client's. A long run of those is cheaper to fetch as one page. */
    synchronized void offerOwn(long after, StreamPage page) {
        if (inbox.size() < MAX_OWN_PAGES) {
            offer(after, page);
        }
    }

    private synchronized void keep(long after, StreamPage page) {
        if (inbox.size() < MAX_PAGES && page.completeThrough() > fetchedThrough()) {
            inbox.addLast(new Fetched(after, page));
        }
    }

    private void send(Round round) {
        long after = fetchedThrough();
        var unused = log.read(StreamRange.forward(stream, after, StreamRange.LATEST), round.deadline())
                .whenComplete((page, failure) -> onAnswer(round, after, page));
    }

    private void onAnswer(Round round, long after, @Nullable StreamPage page) {
        Round following;
        synchronized (this) {
            if (page != null) {
                keep(after, page);
            }
            following = next;
            next = null;
            inFlight = following != null;
        }
        if (following != null) {
            send(following);
        }
        round.mark().complete(page == null ? OptionalLong.empty() : OptionalLong.of(page.through()));
    }
}
