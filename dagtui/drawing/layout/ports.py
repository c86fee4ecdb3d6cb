"""Where wires meet a node. Each wire has a port of its own, so that no two run together on the way in or out."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate
from statistics import fmean

from rich.cells import cell_len

from dagtui.drawing.layout.layers import Hop, Layer, Slot
from dagtui.drawing.layout.spacing import Spacing

_NUDGE = 3  # how far a port moves to spare a bend in a wire that has others anyway


class Ports:
    def __init__(self, spacing: Spacing, label: Callable[[Hop, Slot], str]) -> None:
        self._spacing, self._label = spacing, label

    def make_room(self, slot: Slot) -> None:
        """Grows a node until its ports fit, and the labels beside them."""
        steps = self._steps(slot, slot.entries)
        spacing = self._spacing
        span = max(sum(steps) - min(steps, default=0), spacing.port_step * (len(slot.exits) - 1))
        slot.size = max(slot.size, span + 1 + 2 * spacing.inset)
        if self._has_labels(steps):
            slot.overhang = max(0, span // 2 + max(steps) - slot.size // 2 - spacing.gap)

    def assign(self, upper: Layer, lower: Layer, hops: list[Hop]) -> None:
        """Sets the ports on both sides of a channel: in line with one across it, where the node is wide enough."""
        ends = {hop: [slot.x for slot in hop.bottoms] for hop in hops}
        trunks = {hop: [slot.x for slot in hop.bottoms if not slot.node] for hop in hops}
        pulls = {hop: fmean(xs) for hop, xs in ends.items()}
        ends = {hop: sorted(xs) for hop, xs in ends.items()}
        for slot in upper:
            exits = sorted(slot.exits, key=pulls.__getitem__)
            steps = [self._spacing.port_step] * len(exits)
            across = [(ends if len(exits) > 1 else trunks)[hop] for hop in exits]
            for hop, x in zip(exits, self._spread(slot, steps, across), strict=True):
                hop.tops[slot] = x
        ends = {hop: sorted(hop.tops.values()) for hop in hops}
        pulls = {hop: fmean(xs) for hop, xs in ends.items()}
        for slot in lower:
            entries = sorted(slot.entries, key=pulls.__getitem__)
            steps = self._steps(slot, entries)
            across = [[] if self._has_labels(steps) else ends[hop] for hop in entries]
            for hop, x in zip(entries, self._spread(slot, steps, across), strict=True):
                hop.bottoms[slot] = x

    def _steps(self, slot: Slot, entries: list[Hop]) -> list[int]:
        labels = (self._label(hop, slot) if self._spacing.down else "" for hop in entries)
        return [cell_len(label) + 3 if label else self._spacing.port_step for label in labels]

    def _has_labels(self, steps: list[int]) -> bool:
        return max(steps, default=0) > self._spacing.port_step

    def _spread(self, slot: Slot, steps: list[int], across: list[list[int]]) -> list[int]:
        if not slot.node or not steps:
            return [slot.x] * len(steps)
        low, high = slot.start + self._spacing.inset, slot.start + slot.size - 1 - self._spacing.inset
        xs = list(accumulate(steps[:-1], initial=max(low, slot.x - sum(steps[:-1]) // 2)))
        for port, others in enumerate(across):
            at = bisect_left(others, xs[port])
            in_reach = [x for x in others[max(0, at - 1) : at + 1] if low <= x <= high]
            if len(others) > 1:
                in_reach = [x for x in in_reach if abs(x - xs[port]) <= _NUDGE]
            xs[port] = min((abs(x - xs[port]), x) for x in in_reach)[1] if in_reach else xs[port]
            if port:
                xs[port] = max(xs[port], xs[port - 1] + steps[port - 1])
        for port in reversed(range(len(xs))):
            xs[port] = min(xs[port], high if port == len(xs) - 1 else xs[port + 1] - steps[port])
        return xs
