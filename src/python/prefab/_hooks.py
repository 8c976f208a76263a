"""Functions that hear of a component's coming, going and changing."""
from __future__ import annotations

import enum
import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

from ._objects import Object

if TYPE_CHECKING:
    from ._world import World


class Cause(enum.Enum):
    """The call that a hook runs in, as pf_cause."""

    EDIT = 0
    SPAWN = 1
    CLONE = 2
    CANCEL = 3
    RESTORE = 4
    REVERT = 5
    RELOAD = 6
    UNLOAD = 7
    WORLD_END = 8
    SNAPSHOT = 9


Hook = Callable[[Object, Cause], object]
_numbers = itertools.count(1)


class Hooks:
    """A set of hooks, from World.add_hooks. The world keeps it until it is removed."""

    def __init__(self, world: World, component: str, functions: dict[str, Hook | None]) -> None:
        for kind, function in functions.items():
            if function is not None and not callable(function):
                raise TypeError(f"the {kind} hook is not callable")
        self._world, self._component, self._number = world, component, next(_numbers)
        self._kinds = tuple(function is not None for function in functions.values())
        # First, since another thread may cause a hook as soon as it is set.
        world._hooks[self._number] = {kind: each for kind, each in functions.items()
                                      if each is not None}
        try:
            world._set_hooks(component, self._number, True, self._kinds)
        except Exception:
            world._hooks.pop(self._number, None)
            raise

    def remove(self) -> None:
        if self._number in self._world._hooks:
            self._world._set_hooks(self._component, self._number, False, self._kinds)
            self._world._hooks.pop(self._number, None)
