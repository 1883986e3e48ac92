package dev.plait.examples;

import dev.plait.objects.SharedSet;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Counts the views of web pages (Wei et al., "vCorfu", NSDI 2017, figure 15). Each page is an object. Recording a view reads
 * nothing and a report is a snapshot, so neither ever holds up or aborts the other.
 */
public final class AdAnalytics {
    private final Plait plait;
    private final SharedSet<String> urls;

    /** Who looked, and where on the page they clicked. */
    public record Visit(String address, int x, int y) {}

    /** What a report says of one page. */
    public record Summary(long views, int visitors, List<Integer> hottestCell) {}

    /** One page's totals. */
    public static class Page {
        private static final int CELL_PIXELS = 100;

        private final Set<String> visitors = new HashSet<>();
        private final Map<List<Integer>, Long> clicks = new LinkedHashMap<>();
        private long views;

        @Mutator
        public void record(Visit visit) {
            views++;
            visitors.add(visit.address());
            clicks.merge(List.of(visit.x() / CELL_PIXELS, visit.y() / CELL_PIXELS), 1L, Long::sum);
        }

        @Accessor
        public Summary summary() {
            List<Integer> hottest = clicks.entrySet().stream()
                    .max(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .orElse(List.of());
            return new Summary(views, visitors.size(), hottest);
        }
    }

    public AdAnalytics(Plait plait) {
        this.plait = plait;
        this.urls = SharedSet.open(plait, "ads/urls", String.class);
    }

    /** Begins to track the page, if nobody has. Keep the result. */
    public Page page(String url) {
        return plait.transact(() -> {
            urls.add(url);
            return open(url);
        });
    }

    /** All pages as they were at one moment, however long it takes to go through them. */
    public Map<String, Summary> report() {
        return plait.snapshot(() -> {
            Map<String, Summary> report = new TreeMap<>();
            urls.forEach(url -> report.put(url, open(url).summary()));
            return report;
        });
    }

    private Page open(String url) {
        return plait.open("ads/page/" + url, Page.class);
    }

    public static void main(String[] args) {
        try (Plait plait = Plait.connect(args.length > 0 ? args[0] : "mem:")) {
            AdAnalytics analytics = new AdAnalytics(plait);
            Page home = analytics.page("/home");
            home.record(new Visit("192.0.2.1", 120, 40));
            home.record(new Visit("192.0.2.1", 130, 60));
            System.out.println(analytics.report());
        }
    }
}
