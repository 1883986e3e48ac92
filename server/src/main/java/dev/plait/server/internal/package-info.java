/** Puts a node on real threads, files and sockets. */
@NullMarked
package dev.plait.server.internal;

import org.jspecify.annotations.NullMarked;
