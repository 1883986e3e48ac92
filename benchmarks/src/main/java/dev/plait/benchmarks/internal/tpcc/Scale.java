package dev.plait.benchmarks.internal.tpcc;

/**
 * The size of a database. Each worker has a home warehouse of its own, as in the Silo paper.
 *
 * @param customers in each district, which also starts with that many orders
 */
public record Scale(int warehouses, int items, int customers) {
    /** The specification's, or for a quick run a thirtieth of it. */
    public static Scale of(int warehouses, boolean quick) {
        return quick ? new Scale(warehouses, 3000, 100) : new Scale(warehouses, 100_000, 3000);
    }

    int lastNames() {
        return Math.min(1000, customers);
    }

    /** How many of a district's first orders have been delivered at the start. */
    int delivered() {
        return customers * 7 / 10;
    }
}
