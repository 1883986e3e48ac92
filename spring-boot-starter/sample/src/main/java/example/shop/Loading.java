package example.shop;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnsuitableClassException;
import dev.plait.runtime.Watch;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import other.util.Stamps;

/** Does what goes wrong where classes come from nested jars, or from a loader that is replaced. */
@RestController
class Loading {
    private final Plait plait;
    private final SharedMap<String, Shop.Sale> sales;

    Loading(Plait plait) {
        this.plait = plait;
        this.sales = SharedMap.open(plait, "sales", String.class, Shop.Sale.class);
    }

    /** The common pool's context class loader does not know the application. */
    @GetMapping("/loading/pool")
    CompletableFuture<String> soldByThePool() {
        return CompletableFuture.supplyAsync(
                () -> sold(sales), work -> ForkJoinPool.commonPool().execute(work));
    }

    @GetMapping("/loading/listener")
    String soldByAListener() throws Exception {
        CompletableFuture<String> sold = new CompletableFuture<>();
        try (Watch watch = sales.watch(event -> sold.complete(sold(event.state())))) {
            return sold.get(20, TimeUnit.SECONDS);
        }
    }

    @GetMapping("/loading/check")
    String openAFaultyClass() {
        try {
            return "opened " + plait.open("faulty", Faulty.class);
        } catch (UnsuitableClassException e) {
            return e.toString();
        }
    }

    private static String sold(Map<String, Shop.Sale> sales) {
        return sales.values().stream().mapToInt(Shop.Sale::count).sum() + " sold";
    }

    /** Only its bytecode, and that of a helper in an unrelated package, shows the mistake. */
    static class Faulty {
        private long time;

        @Mutator
        void touch() {
            time = Stamps.now();
        }
    }
}
