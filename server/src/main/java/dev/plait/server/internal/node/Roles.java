package dev.plait.server.internal.node;

import dev.plait.logunit.internal.Appender;
import dev.plait.logunit.internal.Reads;
import dev.plait.logunit.internal.SequencerStub;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.sequencer.internal.Sequencer;
import org.jspecify.annotations.Nullable;

/** What a node is during one epoch. All of it is dropped when the epoch is sealed. */
record Roles(Layout layout, @Nullable Sequencer sequencer, SequencerStub stub, Appender appender, Reads reads) {}
