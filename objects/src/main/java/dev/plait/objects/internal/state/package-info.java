/** The shared objects behind the collections. They hold bytes, so servers can run them. Their names are stored. */
@NullMarked
package dev.plait.objects.internal.state;

import org.jspecify.annotations.NullMarked;
