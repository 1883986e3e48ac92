/** Keys and certificates in the forms that people have them. */
@NullMarked
package dev.plait.proxy.internal.keys;

import org.jspecify.annotations.NullMarked;
