"""Thompson's construction, with each fork's branches in the order that backtracking tries them."""

from isotok.regex.syntax import Char, Choice, Concatenation, Look, Node, Repeat, UnsupportedError
from isotok.unicode import CharSet

MATCH, CONSUME, AHEAD, BEHIND, FORK = range(5)
_MAX_STEPS = 4000
_MAX_SETS = 400

# A kind, its test (an index into `sets`, and whether the text's edge passes), and what follows.
Step = tuple[int, int, bool, list[int]]


class Nfa:
    """No loop is free of a CONSUME, since the parser refuses repeats of what can be empty."""

    def __init__(self, tree: Node) -> None:
        self.sets: dict[CharSet, int] = {}
        self.steps: list[Step] = [(MATCH, 0, False, [])]
        self._nodes_left = 4 * _MAX_STEPS
        self._set_of_node: dict[Node, int] = {}
        self.start = self._compile(tree, 0)

    def _compile(self, node: Node, then: int) -> int:
        """Adds the steps that match `node` and go on to `then`; returns the first."""
        self._nodes_left -= 1
        if self._nodes_left < 0 or len(self.steps) > _MAX_STEPS or len(self.sets) > _MAX_SETS:
            raise UnsupportedError("too large")
        if isinstance(node, Char):
            return self._add((CONSUME, self._set_index(node), False, [then]))
        if isinstance(node, Look):
            kind = BEHIND if node.behind else AHEAD
            return self._add((kind, self._set_index(node), node.at_edge, [then]))
        if isinstance(node, Concatenation):
            for item in reversed(node.items):
                then = self._compile(item, then)
            return then
        if isinstance(node, Choice):
            return self._add((FORK, 0, False, [self._compile(o, then) for o in node.options]))
        assert isinstance(node, Repeat)
        return self._repeat(node, then)

    def _repeat(self, node: Repeat, then: int) -> int:
        leave = then
        if node.possessive and isinstance(node.body, Char):
            # Giving nothing back is the same as stopping early only where the class ends.
            leave = self._compile(Look(~node.body.chars, at_edge=True, behind=False), then)
        order = -1 if node.lazy else 1
        if node.most is None:
            branches: list[int] = []
            loop = self._add((FORK, 0, False, branches))
            body = self._compile(node.body, loop)
            branches += [body, leave][::order]
            first, copies = (body, node.least - 1) if node.least else (loop, 0)
        else:
            first, copies = then, node.least
            for _ in range(node.most - node.least):
                first = self._add(
                    (FORK, 0, False, [self._compile(node.body, first), leave][::order])
                )
        for _ in range(copies):
            first = self._compile(node.body, first)
        return first

    def _set_index(self, node: Char | Look) -> int:
        # A counted repeat visits its nodes many times, and hashing a large set is slow.
        if node not in self._set_of_node:
            self._set_of_node[node] = self.sets.setdefault(node.chars, len(self.sets))
        return self._set_of_node[node]

    def _add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1
