package dev.plait.protocol.internal.seam;

import dev.plait.protocol.internal.message.Message;

/**
 * One end of an ordered connection, owned by a loop. No method calls the listener back before it returns. Messages
 * that are sent in one turn of the loop leave together.
 */
public interface Link {
    /** Hears nothing after either end has closed the link. */
    interface Listener {
        /** Returns false to leave the message, and all behind it, unread until {@link Link#resume}. */
        boolean onMessage(Message message);

        /** {@link Link#isWritable} has become true. */
        void onWritable();

        /**
         * The link was lost, or closed by the other end.
         *
         * @param garbled whether that end sent something that is not this protocol
         */
        void onClosed(String reason, boolean garbled);
    }

    /** Never refuses, so a sender bounds its memory by heeding {@link #isWritable}. */
    void send(Message message);

    boolean isWritable();

    /** Offers the message that the listener left unread again. */
    void resume();

    /** A count that grows whenever anything arrives, even part of a message. */
    long received();

    /**
     * Exempts a link between nodes from the limits that all clients share. Its senders bound themselves, and waiting
     * behind clients' writes, which wait for this link in turn, would be a deadlock.
     */
    default void exempt() {}

    /** Who is at the other end. It is known from the first message on, and the link ends when it no longer holds. */
    default Principal principal() {
        return Principal.UNCHECKED;
    }

    /** Sends what it can without waiting, and closes. */
    void close();
}
