/** Tables in the memory of one process, with serializable transactions, made durable and replicated by the log. */
@NullMarked
package dev.plait.txn;

import org.jspecify.annotations.NullMarked;
