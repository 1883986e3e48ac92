/** The client's side of a B-tree whose nodes are shared objects. */
@NullMarked
package dev.plait.objects.internal.tree;

import org.jspecify.annotations.NullMarked;
