package dev.plait.integration.collections;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedList;
import dev.plait.runtime.Plait;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SharedListTest {
    private final Plait plait = Plait.connect("mem:");
    private final SharedList<String> list = SharedList.open(plait, "l", String.class);

    @AfterEach
    void stop() {
        plait.close();
    }

    @Test
    void isAlsoAQueueAndAStack() {
        list.add("b");
        list.asQueue().addAll(List.of("c", "d"));
        list.asStack().addAll(List.of("a", "top"));
        assertThat(list).containsExactly("top", "a", "b", "c", "d");
        assertThat(List.of(list.asStack().remove(), list.asQueue().remove(), list.removeLast(), list.getLast()))
                .containsExactly("top", "a", "d", "c");
    }

    @Test
    void iteratorReadsOneSnapshotAndNeverRemovesTheWrongElement() {
        list.addAll(List.of("a", "b", "c"));
        Iterator<String> all = list.iterator();
        all.next();
        list.add("d");
        all.remove();
        all.next();
        list.remove(0);
        assertThatThrownBy(all::remove).isInstanceOf(ConcurrentModificationException.class);
        assertThat(all).toIterable().containsExactly("c");
        assertThat(list).containsExactly("c", "d");
    }

    @Test
    void pollingAnEmptyQueueWritesNothing() {
        long before = plait.address();
        assertThat(list.asQueue().poll()).isNull();
        assertThat(plait.address()).isEqualTo(before);
    }
}
