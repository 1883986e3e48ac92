/** What the log holds, and its byte format. */
@NullMarked
package dev.plait.protocol.internal.entry;

import org.jspecify.annotations.NullMarked;
