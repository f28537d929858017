"""EdgeScan's walk in plain Python, straight from its description. It is the tests' oracle."""

import math
from collections import Counter
from typing import NamedTuple

import networkx as nx


class Path(NamedTuple):
    nodes: list  # From the new node
    wear: int
    ways: int


class PlainWalk:
    """`questions` has a (kind, answer, features, three nodes) each; `summaries` has features."""

    def __init__(self, graph, rules, groups=None, recent=64, reach=128, vocabulary=None):
        self.vocabulary, self.label, self.type, self.halves, self.split = (
            vocabulary,
            {},
            {},
            None,
            0,
        )
        self.graph, self.rules, self.most_recent, self.reach = graph, rules, recent, reach
        self.questions, self.summaries = [], []
        self.neighbours, self.parent, self.depth, self.group, self.last_linked = [], {}, {}, {}, {}
        self.open, self.rings, self.triangles = [], Counter(), Counter()
        for self.new in range(graph.num_nodes + 1):
            if not self.add_node(groups):
                break

    def add_node(self, groups):
        new = self.new
        self.neighbours.append([])
        self.parent[new], self.depth[new], self.last_linked[new] = new, 0, new
        self.group[new] = self.group.get(new - 1, 0)
        self.links, self.unasked, self.paths, self.rivals = [], list(self.open), {}, []
        self.refused, self.promised, self.closed, self.floor = 0, False, 0, 0
        needed = not new or (self.rules.closing and self.open)
        if not (needed or self.ask("go_on", new - 1, new < self.graph.num_nodes)):
            return False
        if new and self.rules.grouped:
            self.group[new] += self.ask("new_group", new - 1, groups[new] != groups[new - 1])
        self.add_links({int(other) for other in self.graph.neighbours(new) if other < new})
        self.choose_labels(new)
        self.open.append(new)
        self.refused, self.paths, self.rivals = 0, {}, []
        for node in [*self.links, new] if self.rules.closing else []:
            if self.ask("close", node, self.degree(node) == self.graph.degrees[node]):
                self.open.remove(node)
                self.closed += 1
        self.summaries.append(self.summary())
        return True

    def add_links(self, wanted):
        while self.unasked:
            node = self.next_candidate()
            if self.refused == self.rules.window and not self.promised:
                self.promised = self.ask("far_link", node, len(self.links) < len(wanted))
                if not self.promised:
                    return
            if self.rules.jumps and self.refused == self.rules.window + self.rules.patience:
                self.link(self.jump(min(wanted - set(self.links))))
                self.unasked.remove(self.links[-1])
                continue
            kind = "link" if self.links else "first_link"
            if (self.promised and len(self.unasked) == 1) or self.ask(kind, node, node in wanted):
                self.link(node)
            else:
                self.refused += 1
            self.unasked.remove(node)

    def jump(self, target):
        low, high = self.floor, self.new
        while high - low > 1:
            middle = (low + high) // 2
            self.halves = range(low, middle), range(middle, high)
            if all(set(half) & set(self.unasked) for half in self.halves):
                self.ask("far_half", middle, target >= middle)
            low, high = (middle, high) if target >= middle else (low, middle)
        self.floor, self.unasked = target, [node for node in self.unasked if node >= target]
        return target

    def choose_labels(self, node):
        """Of the new node, and of its link to `node` if that is another."""
        words, new = self.vocabulary, self.new
        if words and len(words.node_labels) > 1 and new not in self.label:
            true = words.node_codes(self.graph)[new]
            self.label[new] = self.choose("node_label", node, words.node_labels, true)
        if node != new:
            out = back = 0
            if words and words.link_types:
                types, ends = words.type_codes(self.graph), (self.graph.tails, self.graph.indices)
                by_pair = dict(zip(zip(*ends, strict=True), types, strict=True))
                out = self.choose("link_type", node, words.link_types, by_pair[new, node])
                back = by_pair[node, new]
            self.type[new, node], self.type[node, new] = out, back

    def choose(self, kind, node, entries, true):
        low, high, weights = 0, len(entries), [count + 1 for _, count in entries]
        while high - low > 1:
            half = sum(weights[low:high]) / 2
            within = [m for m in range(low + 1, high) if sum(weights[low:m]) <= half]
            self.split = max(within, default=low + 1)
            yes = self.ask(kind, node, true >= self.split)
            low, high = (self.split, high) if yes else (low, self.split)
        self.split = 0
        return low

    def next_candidate(self):
        level, self.rivals = {self.new: Path([self.new], 0, 1)}, []
        self.paths = dict(level)
        while level and len(self.paths) < self.reach:
            level = self.next_level(level)
            self.paths |= level
            if found := sorted((level[n].wear, n) for n in level if n in self.unasked):
                self.rivals = [node for _, node in found[1:]]
                self.best_ways = level[found[0][1]].ways
                return found[0][1]
        return self.unasked[0 if self.rules.oldest_first else -1]

    def next_level(self, level):
        options = {}
        for source, path in level.items():
            for node in set(self.recent(source)) - set(self.paths):
                wear = path.wear + min(self.rings_on(source, node), 3) ** 2
                options.setdefault(node, []).append((wear, source))
        paths = {}
        for node, ends in options.items():
            wear, source = min(ends)
            ways = min(sum(level[each].ways for _, each in ends), 255)
            paths[node] = Path([*level[source].nodes, node], wear, ways)
        return paths

    def link(self, node):
        self.choose_labels(node)
        if node in self.paths:
            ring = self.paths[node].nodes
            self.rings.update(
                frozenset(pair) for pair in zip(ring, [*ring[1:], ring[0]], strict=True)
            )
        for third in set(self.recent(node)) & set(self.links):
            self.triangles.update([third, node, self.new])
        if not self.links:
            self.parent[self.new], self.depth[self.new] = node, self.depth[node] + 1
        self.neighbours[node].append(self.new)
        self.neighbours[self.new].append(node)
        self.links.append(node)
        self.last_linked[node], self.refused, self.promised = self.new, 0, False

    def ask(self, kind, node, truth):
        nodes = [self.new - 1, node if node < self.new else -1, (self.links or [-1])[-1]]
        features = self.features(kind, node) | self.of_jumps(kind) | self.of_labels(kind, node)
        self.questions.append((kind, bool(truth), features, nodes))
        return bool(truth)

    def degree(self, node):
        return len(self.neighbours[node])

    def recent(self, node):
        return self.neighbours[node][-self.most_recent :]

    def rings_on(self, a, b):
        return self.rings[frozenset((a, b))]

    def rim(self, node, among):
        return [n for n in self.recent(node) if n in among and self.rings_on(node, n) < 2]

    def rings_along(self, node):
        nodes = self.paths[node].nodes if node in self.paths else []
        return [self.rings_on(*nodes[i : i + 2]) for i in range(len(nodes) - 1)]

    def features(self, kind, it):
        new, links, degree, previous = self.new, self.links, self.degree, max(self.new - 1, 0)
        free = self.open if kind == "close" else self.unasked
        around, rim, rings = self.recent(it), self.rim(it, free), self.rings_along(it)
        path = self.paths[it] if it in self.paths and it != new else Path([], 0, 0)
        lonely = [len(self.rim(node, self.open)) for node in rim]
        between = self.rules.grouped and kind in ("go_on", "new_group")
        return {
            "degree": degree(it),
            "back_links": sum(node < it for node in self.neighbours[it]),
            "later_links": sum(node > it for node in self.neighbours[it]),
            "links": len(links),
            "open_neighbours": sum(node in free for node in around),
            "parent_degree": degree(self.parent[it]),
            "first_degree": degree(self.parent[new]),
            "last_degree": degree(links[-1]) if links else 0,
            "via_degree": degree(path.nodes[-2]) if path.nodes else 0,
            "shared": sum(node in [*links, new] for node in around),
            "spare": degree(it) - self.triangles[it],
            "own_spare": degree(new) - self.triangles[new],
            "distance": len(rings),
            "ways": path.ways,
            "open_on_path": sum(node in self.open for node in path.nodes[:-1]),
            "bare_edges": sum(self.rings_on(it, node) == 0 for node in around),
            "rim_edges": sum(self.rings_on(it, node) == 1 for node in around),
            "open_rim": len(rim),
            "rim_degrees": sum(map(degree, rim)),
            "loneliest": min(lonely, default=64) if kind == "close" else 0,
            "rivals": len(self.rivals),
            "rim_rivals": sum(max(self.rings_along(node)) < 2 for node in self.rivals),
            "strong_rivals": sum(self.paths[node].ways >= self.best_ways for node in self.rivals),
            "mates": sum(node in free and len(self.rings_along(node)) == 2 for node in around),
            "most_rings": max(rings, default=0),
            "bridges": rings.count(0),
            "age": new - it,
            "idle": new - self.last_linked[it],
            "from_last": it - links[-1] if links else 0,
            "from_previous": it - self.parent[previous],
            "depth_gap": self.depth[new if links else previous] - self.depth[it],
            "refused": self.refused,
            "unasked": len(self.unasked),
            "promised": self.promised,
            "closed": self.closed,
            "room": max(self.rules.largest - new, kind != "go_on"),
            "group_gap": self.group[new] - self.group[it],
            "group_size": between * sum(self.group[n] == self.group[new] for n in range(new)),
            "group": between * self.group[new],
        }

    def of_jumps(self, kind):
        if kind != "far_half":
            return dict.fromkeys(["span", "count_odds", "mass_odds", "previous_half"], 0)
        older, newer = ([n for n in self.unasked if n in half] for half in self.halves)
        masses = [sum(map(self.degree, half)) + 1 for half in (older, newer)]
        parent = self.parent[self.new - 1]
        return {
            "span": len(older) + len(newer),
            "count_odds": round(6 * math.log(len(newer) / len(older))),
            "mass_odds": round(6 * math.log(masses[1] / masses[0])),
            "previous_half": (parent in self.halves[0]) + 2 * (parent in self.halves[1]),
        }

    def of_labels(self, kind, it):
        new, words = self.new, self.vocabulary
        own, around = self.neighbours[new], self.neighbours[it]

        def label(node):
            return self.label.get(node, -1) + 1

        flow = 0
        if kind == "link_type" and words.directed:
            arcs = nx.empty_graph(new + 1, nx.DiGraph)
            arcs.add_edges_from(p for p, code in self.type.items() if words.link_types[code][0][0])
            flow = nx.has_path(arcs, it, new) + 2 * nx.has_path(arcs, new, it)
        return {
            "own_label": label(new),
            "first_label": label(self.parent[new]),
            "own_type": self.type[new, own[-1]] + 1 if own else 0,
            "graph_class": words.class_code(self.graph.label) if words else 0,
            "label": label(it),
            "parent_label": label(self.parent[it]),
            "newest_label": label(around[-1]) if around else 0,
            "last_label": label(own[-1] if own else max(new - 1, 0)),
            "same_label": label(it) == label(new),
            "parent_type": self.type.get((it, self.parent[it]), -1) + 1,
            "newest_type": self.type[it, around[-1]] + 1 if around else 0,
            "split": self.split,
            "flow": flow,
        } | {
            f"{whose}_type_{i}": sum(min(self.type[node, n], 5) == i for n in self.recent(node))
            for whose, node in (("its", it), ("own", new))
            for i in range(6)
        }

    def summary(self):
        new, parent, depth = self.new, self.parent[self.new], self.depth[self.new]
        widths = Counter(self.depth.values())
        roots = sum(self.parent[node] == node for node in self.parent)
        return self.of_labels("", new) | {
            "progress": 32 * new // self.rules.largest,
            "links": len(self.links),
            "is_open": new in self.open,
            "parent_degree": self.degree(parent),
            "parent_open": parent in self.open,
            "last_degree": self.degree(self.links[-1]) if self.links else 0,
            "spare": self.degree(new) - self.triangles[new],
            "parent_age": new - parent,
            "parent_shift": parent - self.parent[max(new - 1, 0)],
            "closed": self.closed,
            "depth": depth,
            "place": widths[depth],
            "level_gap": widths[depth] - widths[depth - 1],
            "widening": widths[depth - 1] - widths[depth - 2],
            "index": new,
            "room": max(self.rules.largest - new, 1),
            "open": len(self.open),
            "roots": roots,
            "cycles": sum(map(len, self.neighbours)) // 2 - (new + 1 - roots),
        }
