/** A shop that keeps its stock and sales in Plait. */
@NullMarked
package example.shop;

import org.jspecify.annotations.NullMarked;
