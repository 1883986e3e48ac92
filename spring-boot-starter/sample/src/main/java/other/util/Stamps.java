package other.util;

public final class Stamps {
    private Stamps() {}

    public static long now() {
        return System.currentTimeMillis();
    }
}
