/** Shared collections. Each is opened by name, and takes part in transactions like any other shared object. */
@NullMarked
package dev.plait.objects;

import org.jspecify.annotations.NullMarked;
