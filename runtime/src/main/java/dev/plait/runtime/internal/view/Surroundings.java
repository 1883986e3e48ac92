package dev.plait.runtime.internal.view;

import dev.plait.runtime.internal.object.Counters;

/** What all the views of one table share. */
record Surroundings(OwnWrites log, Snapshots snapshots, Counters counters, ViewSettings settings, Budget budget) {}
