"""Handles to a world's objects, singly and many at once."""
from __future__ import annotations

import operator
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

import numpy
from numpy.typing import ArrayLike, NDArray

from ._values import Members, Reference, Struct, escape
from .errors import ArgumentError

if TYPE_CHECKING:
    from ._world import World


def id_in(world: World, target: Object | None) -> int:
    if target is None:
        return 0
    if not isinstance(target, Object):
        raise TypeError(f"expected an Object, but got {type(target).__name__}")
    if target.world is not world:
        raise ArgumentError("the object belongs to another world")
    return target.id


def transforms_at(positions: ArrayLike | None, count: int) -> bytes | None:
    """pf_transforms whose rotation and scale are zero, which keeps the original's."""
    if positions is None:
        return None
    given = numpy.asarray(positions)
    if given.shape not in ((3,), (count, 3)):
        raise ArgumentError(f"positions have the shape (3,) or ({count}, 3), not {given.shape}")
    transforms = numpy.zeros((count, 10), numpy.float32)
    numpy.copyto(transforms[:, :3], given)
    return transforms.tobytes()


class Object(Members, Reference):
    """An object of a world. Its components are its attributes, and its items."""

    __slots__ = ()

    def __init__(self, world: World, id: int) -> None:
        """Also gives the same object in a clone of its world."""
        if not 0 < operator.index(id) < 1 << 64:
            raise ArgumentError(f"{id} is no handle")
        super().__init__(world, int(id), ())

    @property
    def world(self) -> World:
        return self._world

    @property
    def id(self) -> int:
        """The handle, as arrays of references have it."""
        return self._id

    @property
    def alive(self) -> bool:
        return self._world._is_open() and self._world._alive(self._id)

    @property
    def name(self) -> str:
        return self._world._name(self._id)

    @name.setter
    def name(self, name: str) -> None:
        self._world._rename(self._id, name)

    @property
    def active(self) -> bool:
        return self._world._active(self._id, False)

    @active.setter
    def active(self, active: bool) -> None:
        self._world._set_active(self._id, bool(active))

    @property
    def active_in_hierarchy(self) -> bool:
        return self._world._active(self._id, True)

    @property
    def prefab(self) -> str | None:
        """The name of the prefab, if this is the root of an instance."""
        return self._world._prefab(self._id)

    @property
    def parent(self) -> Object | None:
        parent = self._world._parent(self._id)
        return Object(self._world, parent) if parent else None

    @parent.setter
    def parent(self, parent: Object | None) -> None:
        self.attach(parent)

    @property
    def children(self) -> Objects:
        return Objects(self._world, self._world._below(self._id, False))

    @property
    def descendants(self) -> Objects:
        """In pre-order."""
        return Objects(self._world, self._world._below(self._id, True))

    @property
    def global_matrix(self) -> NDArray[numpy.float32]:
        """For column vectors, so the position is [:3, 3]."""
        return numpy.frombuffer(self._world._global_matrix(self._id), numpy.float32).reshape(4, 4).T

    def find(self, path: str) -> Object:
        """By a path such as "Left/Barrel", ".." or "$engine"."""
        return Object(self._world, self._world._find(self._id, path))

    def attach(self, parent: Object | None, *, keep_global: bool = False) -> None:
        """As the last child, or with None as a root."""
        self._world._attach(self._id, id_in(self._world, parent), False, bool(keep_global))

    def attach_before(self, sibling: Object, *, keep_global: bool = False) -> None:
        self._world._attach(self._id, id_in(self._world, sibling), True, bool(keep_global))

    @property
    def components(self) -> list[str]:
        return self._world._components(self._id)

    def add(self, component: str) -> Struct:
        """With its defaults, unless the object has it."""
        self._world._set_component(self._id, component, True)
        return Struct(self._world, self._id, (escape(component),))

    def remove(self, component: str) -> None:
        self._world._set_component(self._id, component, False)

    def clone(self, *, parent: Object | None = None, position: ArrayLike | None = None) -> Object:
        """With its descendants. References among them lead into the copy."""
        return self.clone_many(1, parent=parent, positions=position)[0]

    def clone_many(self, count: int, *, parent: Object | None = None,
                   positions: ArrayLike | None = None) -> Objects:
        return Objects(self._world, self._world._spawn(
            None, self._id, operator.index(count), id_in(self._world, parent),
            transforms_at(positions, count), []))

    def destroy(self) -> None:
        """With its descendants."""
        self._world._destroy(self._id)

    def _names(self) -> list[str]:
        return self.components

    def _packed(self, world: World) -> bytes:
        return id_in(world, self).to_bytes(8, sys.byteorder)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Object) and self._world is other._world and self._id == other._id

    def __hash__(self) -> int:
        return hash(self._id)

    def __repr__(self) -> str:
        return f"<Object {repr(self.name) if self.alive else 'gone'} {self._id:#x}>"


@dataclass(frozen=True)
class ComponentRef(Reference):
    """The value of a component_ref field."""

    object: Object
    component: str

    def _packed(self, world: World) -> bytes:
        return id_in(world, self.object).to_bytes(8, sys.byteorder) + str.encode(self.component)


class Objects(Sequence[Object]):
    """A fixed list of objects. `ids` has their handles, and a mask or a slice picks some."""

    def __init__(self, world: World, ids: bytearray | ArrayLike) -> None:
        self.world = world
        self.ids: NDArray[numpy.uint64] = (
            numpy.frombuffer(ids, numpy.uint64) if isinstance(ids, bytearray)
            else numpy.asarray(ids, numpy.uint64))

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> Object:
        ...

    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> Objects:
        ...

    def __getitem__(self, index: int | slice | NDArray[Any]) -> Object | Objects:
        picked = self.ids[index]
        return Objects(self.world, picked) if picked.ndim else Object(self.world, int(picked))

    def __iter__(self) -> Iterator[Object]:
        return (Object(self.world, id) for id in self.ids.tolist())

    def destroy(self) -> None:
        """Passes over those that are gone."""
        self.world._destroy_many(self.ids.tobytes())

    def __repr__(self) -> str:
        return f"<{len(self)} Objects>"
