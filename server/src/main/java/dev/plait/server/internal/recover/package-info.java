/** Works on data directories that no node has open: checks them, merges what is left of a cluster, writes new ones. */
@NullMarked
package dev.plait.server.internal.recover;

import org.jspecify.annotations.NullMarked;
