"""A world of live objects, and its snapshots."""
from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping

from numpy.typing import ArrayLike

from . import _native
from ._hooks import Cause, Hook, Hooks
from ._objects import ComponentRef, Object, Objects, id_in, transforms_at
from ._query import Query
from ._store import Path, Store
from ._values import to_native
from .errors import StaleError

_Arguments = Mapping[str, object]


class World(_native.World):
    """Threads may share one: its calls take turns."""

    def __init__(self, store: Store) -> None:
        if not isinstance(store, Store):
            raise TypeError(f"expected a Store, but got {type(store).__name__}")
        self._open(store._opened())
        self._hooks: dict[int, dict[str, Hook]] = {}

    def spawn(self, prefab: str, arguments: _Arguments | None = None, *,
              parent: Object | None = None, position: ArrayLike | None = None) -> Object:
        return self.spawn_many(prefab, 1, arguments, parent=parent, positions=position)[0]

    def spawn_many(self, prefab: str, count: int, arguments: _Arguments | None = None, *,
                   each: _Arguments | None = None, parent: Object | None = None,
                   positions: ArrayLike | None = None) -> Objects:
        """`arguments` has one value of a parameter for all copies, and `each` one for each."""
        if not isinstance(prefab, str):
            raise TypeError(f"expected a prefab's name, but got {type(prefab).__name__}")
        given = [(name, for_each, to_native(self, value))
                 for for_each, values in ((False, arguments), (True, each))
                 if values is not None for name, value in values.items()]
        return Objects(self, self._spawn(prefab, 0, operator.index(count), id_in(self, parent),
                                         transforms_at(positions, count), given))

    def create(self, name: str = "", *, parent: Object | None = None) -> Object:
        """With no components."""
        return Object(self, self._create(name, id_in(self, parent)))

    @property
    def count(self) -> int:
        """Of all objects."""
        return self._count()

    @property
    def roots(self) -> Objects:
        return Objects(self, self._roots())

    def query(self, *components: str, without: str | Iterable[str] = (),
              include_inactive: bool = False) -> Query:
        return Query(self, components, [without] if isinstance(without, str) else without,
                     include_inactive)

    def step(self, seconds: float) -> None:
        """Applies Motion."""
        self._step(seconds)

    def merge(self) -> None:
        """Brings instances up to the prefabs that the store has reloaded."""
        self._merge()

    def add_hooks(self, component: str, *, create: Hook | None = None, destroy: Hook | None = None,
                  changed: Hook | None = None, active_changed: Hook | None = None) -> Hooks:
        """Each is called with the object and the cause."""
        return Hooks(self, component, {"create": create, "destroy": destroy, "changed": changed,
                                       "active_changed": active_changed})

    def checksum(self) -> int:
        return self._checksum()

    def snapshot(self) -> Snapshot:
        return Snapshot(self)

    def clone(self) -> World:
        """An independent world with the same handles, and no hooks."""
        twin = World.__new__(type(self))
        twin._hooks = {}
        self._clone_into(twin)
        return twin

    def to_bytes(self) -> bytes:
        """What `save` would write."""
        return b"".join(self._save_pieces())

    def save(self, path: Path) -> None:
        self._save_file(os.fsencode(path))

    def load(self, save: Path | bytes) -> Objects:
        """Adds the objects of a save, given by its path or its bytes, and gives their roots."""
        return Objects(self, self._load_bytes(save) if isinstance(save, bytes)
                       else self._load_file(os.fsencode(save)))

    def close(self) -> None:
        """Runs the destroy hooks of what is left, which being collected does not."""
        if self._is_open():
            self._close()

    def __enter__(self) -> World:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _hear(self, number: int, kind: str, id: int, cause: int) -> None:
        self._hooks[number][kind](Object(self, id), Cause(cause))

    def _reference(self, id: int, component: str | None = None) -> Object | ComponentRef:
        target = Object(self, id)
        return target if component is None else ComponentRef(target, component)


class Snapshot:
    """A world's state at one moment."""

    def __init__(self, world: World) -> None:
        # As one, so that no thread sees the capsule with another world.
        self._held: tuple[World, object] | None = (world, world._create_snapshot())
        self.take()

    def _opened(self) -> tuple[World, object]:
        held = self._held
        if held is None:
            raise StaleError("the snapshot is closed")
        return held

    def take(self) -> None:
        """Replaces the contents with the world's present state, in the same memory."""
        world, capsule = self._opened()
        world._take_snapshot(capsule)

    def restore(self, into: World | None = None) -> None:
        """Makes its world, or a clone of that, exactly as the world was."""
        world, capsule = self._opened()
        (world if into is None else into)._restore_snapshot(capsule)

    def close(self) -> None:
        self._held = None
