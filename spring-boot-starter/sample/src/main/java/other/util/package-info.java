/** Part of the application, in a package that does not look it. */
@NullMarked
package other.util;

import org.jspecify.annotations.NullMarked;
