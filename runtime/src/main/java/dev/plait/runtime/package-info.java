/** Shared objects, transactions and the log beneath them. Start at {@code Plait.connect}. */
@NullMarked
package dev.plait.runtime;

import org.jspecify.annotations.NullMarked;
