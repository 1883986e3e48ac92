/** The state behind the collections. */
@NullMarked
package dev.plait.objects.internal;

import org.jspecify.annotations.NullMarked;
