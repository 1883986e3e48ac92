/** Typed keys and values over a tree, with secondary indexes and asynchronous writes. */
@NullMarked
package dev.plait.objects.internal.map;

import org.jspecify.annotations.NullMarked;
