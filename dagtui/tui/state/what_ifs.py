"""The scenario, with undo and redo."""

from dagtui.model.scenario import Scenario


class WhatIfs:
    def __init__(self, scenario: Scenario) -> None:
        self.base = scenario  # what the explorer was opened with
        self.scenario = scenario
        self._undone: list[Scenario] = []
        self._earlier: list[Scenario] = []

    def change(self, scenario: Scenario) -> None:
        if scenario != self.scenario:
            self._earlier.append(self.scenario)
            self._undone.clear()
            self.scenario = scenario

    def undo(self) -> bool:
        return self._shift(self._earlier, self._undone)

    def redo(self) -> bool:
        return self._shift(self._undone, self._earlier)

    def _shift(self, source: list[Scenario], keep: list[Scenario]) -> bool:
        if not source:
            return False
        keep.append(self.scenario)
        self.scenario = source.pop()
        return True
