package dev.plait.runtime.internal.check;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.internal.check.Naturals.Account;
import dev.plait.runtime.internal.check.Naturals.Line;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** More classes that must pass: nested objects, trees and inheritance. */
@SuppressWarnings("all")
final class NaturalStructures {

    static class Bank {
        private final Map<String, Account> accounts = new TreeMap<>();
        private transient Account central;

        @Mutator
        void open(String name) {
            accounts.put(name, new Account());
        }

        @Mutator
        void deposit(String name, long amount) {
            accounts.get(name).deposit(amount);
        }

        @TransactionalMethod
        void settle(String name) {
            central.deposit(1);
            deposit(name, 1);
        }
    }

    static class Ledger {
        private final List<Account> accounts = new ArrayList<>();

        @Mutator
        void add(Account account) {
            accounts.add(account);
        }

        @Mutator
        void pay(int index) {
            accounts.get(index).deposit(1);
        }
    }

    static class Tree {
        static class Node {
            int key;
            Node left;
            Node right;
        }

        private Node root;

        @Mutator
        void insert(int key) {
            root = insert(root, key);
        }

        private Node insert(Node node, int key) {
            if (node == null) {
                node = new Node();
                node.key = key;
            } else if (key < node.key) {
                node.left = insert(node.left, key);
            } else {
                node.right = insert(node.right, key);
            }
            return node;
        }

        @Accessor
        List<Integer> keys() {
            List<Integer> keys = new ArrayList<>();
            collect(root, keys);
            return keys;
        }

        private void collect(Node node, List<Integer> keys) {
            if (node != null) {
                collect(node.left, keys);
                keys.add(node.key);
                collect(node.right, keys);
            }
        }
    }

    /** Many places make nodes and every one reaches every other, which must not blow the analysis up. */
    static class Balanced {
        record Node(int key, int height, Node left, Node right) {}

        private Node root;

        @Mutator
        void insert(int key) {
            root = insert(root, key);
        }

        @Accessor
        int heightWith(int key) {
            return height(insert(root, key));
        }

        private static int height(Node node) {
            return node == null ? 0 : node.height();
        }

        private static Node node(int key, Node left, Node right) {
            return new Node(key, Math.max(height(left), height(right)) + 1, left, right);
        }

        private static Node insert(Node at, int key) {
            if (at == null) {
                return node(key, null, null);
            }
            return key < at.key()
                    ? balance(node(at.key(), insert(at.left(), key), at.right()))
                    : balance(node(at.key(), at.left(), insert(at.right(), key)));
        }

        private static Node balance(Node at) {
            int lean = height(at.left()) - height(at.right());
            if (lean > 1) {
                return right(
                        height(at.left().right()) > height(at.left().left())
                                ? node(at.key(), left(at.left()), at.right())
                                : at);
            }
            if (lean < -1) {
                return left(
                        height(at.right().left()) > height(at.right().right())
                                ? node(at.key(), at.left(), right(at.right()))
                                : at);
            }
            return at;
        }

        private static Node left(Node at) {
            return node(
                    at.right().key(),
                    node(at.key(), at.left(), at.right().left()),
                    at.right().right());
        }

        private static Node right(Node at) {
            return node(
                    at.left().key(), at.left().left(), node(at.key(), at.left().right(), at.right()));
        }
    }

    static class Cache {
        private final Map<String, String> entries = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, String> eldest) {
                return size() > 2;
            }
        };

        @MutatorAccessor
        String get(String key) {
            return entries.get(key);
        }
    }

    static class Holder {
        interface Sink<T> {
            @Mutator(aliases = {"push", "put(int)"})
            void accept(@ConflictKey T value);

            @Accessor
            default String describe() {
                return "sink";
            }
        }

        abstract static class Base<T> implements Sink<T> {
            private final List<T> values = new ArrayList<>();

            @Override
            public void accept(T value) {
                values.add(value);
            }

            @Accessor
            public List<? extends T> all() {
                return values;
            }

            @Mutator
            public void addAll(T[] more) {}
        }
    }

    static class Names extends Holder.Base<String> {
        @Override
        public void accept(String value) {
            super.accept(value.trim());
        }

        @Mutator
        public void accept(int value) {}

        @Mutator(name = "acceptLine")
        public void accept(Line line) {}

        public Names fork() {
            return new Names();
        }
    }
}
