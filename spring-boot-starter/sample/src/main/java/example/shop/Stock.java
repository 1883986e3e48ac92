package example.shop;

import dev.plait.runtime.Mutator;

/** The shop's one product. */
public class Stock {
    private int left = 100;

    public int getLeft() {
        return left;
    }

    @Mutator
    public void take(int count) {
        left -= count;
    }
}
