package dev.plait.logunit.internal.store;

import dev.plait.protocol.internal.entry.Entry;
import java.util.List;

/**
 * A stretch of the log as one store has it.
 *
 * @param through how far the stretch goes
 * @param damaged the addresses in it, ascending, whose entries are not trimmed and could not be read
 */
public record Scan(List<Entry> entries, long through, List<Long> damaged) {}
