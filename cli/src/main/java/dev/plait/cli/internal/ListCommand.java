package dev.plait.cli.internal;

import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.internal.engine.Engine;
import dev.plait.runtime.internal.life.Catalog;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Signature;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Lists objects a page at a time. */
@Command(name = "ls", description = "List the objects and collections, with their types and key types.")
public final class ListCommand extends DataCommand {
    @Parameters(arity = "0..1", paramLabel = "PREFIX", description = "Only the names that begin with this.")
    private String prefix = "";

    @Override
    void run(Engine plait) {
        Catalog catalog = new Catalog(plait.access());
        String start = prefix.isEmpty() ? "" : ObjectName.root(prefix).full();
        for (List<ObjectName> page = catalog.page(start, ""); !page.isEmpty() && out.isWanted(); ) {
            for (Catalog.Item item :
                    catalog.lookUp(page.stream().filter(ObjectName::isRoot).toList(), StreamRange.LATEST)) {
                if (item.life() != null) {
                    Signature type = item.life().signature();
                    out.row(Output.facts(
                            "name", item.line().name().full(),
                            "type", type.shownName(),
                            "keyTypes", out.isJson() ? type.keyTypes() : String.join(" ", type.keyTypes())));
                }
            }
            page = catalog.page(start, page.get(page.size() - 1).full());
        }
    }
}
