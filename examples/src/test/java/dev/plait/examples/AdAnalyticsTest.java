package dev.plait.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.examples.AdAnalytics.Page;
import dev.plait.examples.AdAnalytics.Summary;
import dev.plait.examples.AdAnalytics.Visit;
import dev.plait.runtime.Plait;
import dev.plait.testkit.ObjectChecker;
import dev.plait.testkit.PlaitTest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AdAnalyticsTest {
    @Test
    void pageIsFitToShare() {
        ObjectChecker.of(Page.class).runs(30).check();
    }

    @Test
    @PlaitTest
    void reportsShowOneMomentAndAbortNoWriter(Plait plait) {
        AdAnalytics analytics = new AdAnalytics(plait);
        List<Page> pages = List.of(analytics.page("/first"), analytics.page("/second"));
        CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 500; i++) {
                Visit visit = new Visit("192.0.2." + i % 7, i % 3 == 0 ? 10 : 250, 120);
                plait.transact(() -> pages.forEach(page -> page.record(visit)));
            }
        });
        while (!traffic.isDone()) {
            Map<String, Summary> report = analytics.report();
            assertThat(report.get("/first")).isEqualTo(report.get("/second"));
        }
        traffic.join();
        assertThat(analytics.report()).containsEntry("/first", new Summary(500, 7, List.of(2, 1)));
        assertThat(plait.statistics().conflicts()).isZero();
    }
}
