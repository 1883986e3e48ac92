/** Runs a node. An application that only embeds the store needs nothing from here but the dependency. */
@NullMarked
package dev.plait.server;

import org.jspecify.annotations.NullMarked;
