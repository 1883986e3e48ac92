/** Local views: an object's current state in the client, and the older versions that transactions still need. */
@NullMarked
package dev.plait.runtime.internal.view;

import org.jspecify.annotations.NullMarked;
