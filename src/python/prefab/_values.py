"""Views of the values in components. A view is a handle and a path, followed at each use."""
from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, MutableSequence, Sequence
from typing import TYPE_CHECKING, Any

import numpy

from .errors import NotFoundError, WrongTypeError

if TYPE_CHECKING:
    from ._world import World

_SCALARS = (type(None), bool, int, float, str)
_ABSENT = object()


def escape(name: str) -> str:
    """Makes a segment of a field path."""
    return str.replace(name, "\\", "\\\\").replace(".", "\\.")


class Reference:
    __slots__ = ()

    def _packed(self, world: World) -> bytes:
        raise NotImplementedError


def to_native(world: World, value: object) -> object:
    """Gives the plain form that values.c reads, so that no code of the user's runs in there."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, Reference):
        return value._packed(world)
    if isinstance(value, View):
        return to_native(world, plain(value))
    if isinstance(value, (numpy.ndarray, numpy.generic)):
        if value.dtype.kind in "biuf":
            return value.tolist()
        if value.dtype.kind in "OU":
            return to_native(world, value.tolist())
    elif isinstance(value, Mapping):
        return tuple(to_native(world, part) for pair in value.items() for part in pair)
    elif isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray)):
        return [to_native(world, part) for part in value]
    raise WrongTypeError(f"no field holds a {type(value).__name__}")


class _Key(dict[Any, Any]):
    """A struct or a map that is a key."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def _from_native(world: World, found: Any, is_key: bool = False) -> Any:
    if type(found) is not tuple:
        return found
    sort, parts = found[:2]
    if sort in ("object", "component"):
        return world._reference(*found[1:])
    if sort in ("struct", "map"):
        return (_Key if is_key else dict)(
            (_from_native(world, key, True), _from_native(world, value, is_key))
            for key, value in zip(parts[::2], parts[1::2]))
    elements = [_from_native(world, part, is_key) for part in parts]
    return tuple(elements) if is_key or sort == "vector" else elements


def plain(value: Any) -> Any:
    """Copies a view into dicts, lists and tuples, and gives anything else as it is."""
    if not isinstance(value, View) or isinstance(value, Reference):
        return value
    return _from_native(value._world, value._world._get(value._id, value._path, True))


class View:
    __slots__ = ("_world", "_id", "_path")
    _world: World
    _id: int
    _path: tuple[object, ...]

    def __init__(self, world: World, id: int, path: tuple[object, ...]) -> None:
        object.__setattr__(self, "_world", world)
        object.__setattr__(self, "_id", id)
        object.__setattr__(self, "_path", path)

    def _get(self, step: object) -> Any:
        path = (*self._path, step)
        found = self._world._get(self._id, path, False)
        if type(found) is tuple and found[0] in _VIEWS:
            return _VIEWS[found[0]](self._world, self._id, path)
        return _from_native(self._world, found)

    def _set(self, step: object, value: object) -> None:
        self._world._set(self._id, (*self._path, step), to_native(self._world, value))

    def _replace(self, whole: object) -> None:
        self._world._set(self._id, self._path, to_native(self._world, whole))

    def __eq__(self, other: object) -> bool:
        return bool(plain(self) == plain(other))

    def __repr__(self) -> str:
        return repr(plain(self))


class Members(View):
    """Has named parts, as attributes and as items."""

    __slots__ = ()

    def _names(self) -> list[str]:
        return self._world._keys(self._id, self._path)

    def __getitem__(self, name: str) -> Any:
        return self._get(escape(name))

    def __setitem__(self, name: str, value: object) -> None:
        self._set(escape(name), value)

    def __getattr__(self, name: str) -> Any:
        if name in View.__slots__ or name.startswith("__"):
            raise AttributeError(name)
        try:
            return self._get(escape(name))
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        if hasattr(type(self), name):
            return super().__setattr__(name, value)
        try:
            self._set(escape(name), value)
        except NotFoundError:
            self.__getattr__(name)  # raises if it is the attribute that is missing
            raise

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self._names()]


class Struct(Members):
    """A component, or a struct in one. It has no methods, so that no field is hidden by one."""

    __slots__ = ()


class _Axis:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, vector: Vector | None, owner: type) -> float:
        try:
            return self if vector is None else vector._get(self._name)  # type: ignore
        except NotFoundError as error:
            raise AttributeError(str(error)) from None

    def __set__(self, vector: Vector, value: float) -> None:
        vector._set(self._name, value)


class Vector(View, Sequence[float]):
    """A vec2, vec3, vec4 or quat."""

    __slots__ = ()
    x, y, z, w = _Axis(), _Axis(), _Axis(), _Axis()

    def __len__(self) -> int:
        return self._world._length(self._id, self._path)

    def __getitem__(self, index: int | slice) -> Any:
        return plain(self)[index]

    def __setitem__(self, index: int, value: float) -> None:
        self._set("xyzw"[:len(self)][operator.index(index)], value)

    def __iter__(self) -> Iterator[float]:
        return iter(plain(self))


class List(View, MutableSequence[Any]):
    """A list, or an array, which keeps its length."""

    __slots__ = ()

    def __len__(self) -> int:
        return self._world._length(self._id, self._path)

    def __getitem__(self, index: int | slice) -> Any:
        picked = range(len(self))[index]
        return self._get(picked) if isinstance(picked, int) else [self._get(at) for at in picked]

    def __setitem__(self, index: int | slice, value: Any) -> None:
        if not isinstance(index, slice):
            return self._set(range(len(self))[index], value)
        whole = plain(self)
        whole[index] = value
        self._replace(whole)

    def __delitem__(self, index: int | slice) -> None:
        if not isinstance(index, slice):
            return self._world._erase(self._id, (*self._path, range(len(self))[index]))
        whole = plain(self)
        del whole[index]
        self._replace(whole)

    def insert(self, index: int, value: Any) -> None:
        at = len(range(len(self))[:index])
        self._world._insert(self._id, (*self._path, at), to_native(self._world, value))

    # The inherited forms of these two would keep views of elements that have moved.
    def pop(self, index: int = -1) -> Any:
        value = plain(self[index])
        del self[index]
        return value

    def reverse(self) -> None:
        self._replace(plain(self)[::-1])

    def extend(self, values: Iterable[Any]) -> None:
        """All or nothing."""
        self._replace([*plain(self), *values])

    def clear(self) -> None:
        self._replace([])


class Map(View, MutableMapping[Any, Any]):
    """In the order of insertion."""

    __slots__ = ()

    def __len__(self) -> int:
        return self._world._length(self._id, self._path)

    def __iter__(self) -> Iterator[Any]:
        keys = self._world._keys(self._id, self._path)
        return (_from_native(self._world, key, True) for key in keys)

    def __getitem__(self, key: Any) -> Any:
        try:
            return self._get(to_native(self._world, key))
        except NotFoundError:
            len(self)  # raises if it is the map that is gone
            raise KeyError(key) from None

    def __setitem__(self, key: Any, value: Any) -> None:
        self._set(to_native(self._world, key), value)

    def __delitem__(self, key: Any) -> None:
        self[key]
        self._world._erase(self._id, (*self._path, to_native(self._world, key)))

    # The inherited forms of these three would give a view of what is gone, or no view.
    def pop(self, key: Any, default: Any = _ABSENT) -> Any:
        if default is not _ABSENT and key not in self:
            return default
        value = plain(self[key])
        del self[key]
        return value

    def popitem(self) -> tuple[Any, Any]:
        for key in reversed(list(self)):
            return key, self.pop(key)
        raise KeyError("the map is empty")

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def clear(self) -> None:
        self._replace({})


_VIEWS: dict[str, type[View]] = {"struct": Struct, "vector": Vector, "list": List, "map": Map}
