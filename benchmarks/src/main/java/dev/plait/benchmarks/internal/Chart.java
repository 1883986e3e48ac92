package dev.plait.benchmarks.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;

/** Groups of bars as SVG. Each group has its own scale, and every bar its figure. */
public final class Chart {
    private static final int COLUMNS = 2;
    private static final int PANEL_WIDTH = 400;
    private static final int LABEL_WIDTH = 90;
    private static final int BAR_WIDTH = 230;
    private static final int LINE = 18;

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    /** The bars that are named {@code plait} stand out. */
    public static void write(Path file, String title, Map<String, Map<String, Double>> groups) throws IOException {
        int panelHeight =
                LINE * (2 + groups.values().stream().mapToInt(Map::size).max().orElse(0));
        int height = 2 * LINE + panelHeight * ((groups.size() + COLUMNS - 1) / COLUMNS);
        Chart chart = new Chart();
        chart.text(10, LINE + 2, "font-size='14' font-weight='bold'", title);
        int index = 0;
        for (Map.Entry<String, Map<String, Double>> group : groups.entrySet()) {
            chart.panel(
                    10 + index % COLUMNS * PANEL_WIDTH,
                    3 * LINE + index / COLUMNS * panelHeight,
                    group.getKey(),
                    group.getValue());
            index++;
        }
        Files.writeString(
                file,
                "<svg xmlns='http://www.w3.org/2000/svg' width='" + COLUMNS * PANEL_WIDTH + "' height='" + height
                        + "' font-family='sans-serif' font-size='12' fill='#222'>\n"
                        + "<rect width='100%' height='100%' fill='white'/>\n" + chart.svg + "</svg>\n");
    }

    private void panel(int x, int top, String name, Map<String, Double> bars) {
        text(x, top, "font-weight='bold'", name);
        double most = Math.max(Collections.max(bars.values()), Double.MIN_VALUE);
        int y = top;
        for (Map.Entry<String, Double> bar : bars.entrySet()) {
            y += LINE;
            int width = (int) Math.ceil(BAR_WIDTH * bar.getValue() / most);
            text(x, y, "", bar.getKey());
            svg.append(String.format(
                    Locale.ROOT,
                    "<rect x='%d' y='%d' width='%d' height='14' fill='%s'/>\n",
                    x + LABEL_WIDTH,
                    y - 11,
                    width,
                    bar.getKey().startsWith("plait") ? "#1f6fb2" : "#a9b1ba"));
            text(x + LABEL_WIDTH + width + 5, y, "", String.format(Locale.ROOT, "%,.0f", bar.getValue()));
        }
    }

    private void text(int x, int y, String style, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
        svg.append("<text x='" + x + "' y='" + y + "' " + style + ">" + escaped + "</text>\n");
    }
}
