/** Keeps a cluster's layout in ZooKeeper: in the user's own ensemble, or in one that the nodes run themselves. */
@NullMarked
package dev.plait.server.internal.zookeeper;

import org.jspecify.annotations.NullMarked;
