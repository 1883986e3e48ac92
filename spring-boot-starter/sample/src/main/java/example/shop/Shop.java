package example.shop;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import org.springframework.http.HttpStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
public class Shop {
    public record Sale(int count) {}

    private final Stock stock;
    private final SharedMap<String, Sale> sales;

    public Shop(Plait plait) {
        stock = plait.open("stock", Stock.class);
        sales = SharedMap.open(plait, "sales", String.class, Sale.class);
    }

    @Transactional // Runs again if another buyer gets in between.
    @PostMapping("/sales/{id}/{count}")
    public void sell(@PathVariable String id, @PathVariable int count) {
        if (sales.putIfAbsent(id, new Sale(count)) == null) {
            if (count < 1 || count > stock.getLeft()) {
                throw new ResponseStatusException(HttpStatus.CONFLICT); // Takes the sale back.
            }
            stock.take(count);
        }
    }

    @Transactional(readOnly = true)
    @GetMapping("/report")
    public String report() {
        return sales.size() + " sales, " + stock.getLeft() + " left";
    }
}
