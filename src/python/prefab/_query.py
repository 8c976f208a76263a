"""The objects that have some components, and their fields as numpy arrays."""
from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy
from numpy.typing import ArrayLike, NDArray

from ._objects import Object, Objects
from .errors import ArgumentError, WrongTypeError

if TYPE_CHECKING:
    from ._world import World


def _converted(given: NDArray[Any], wanted: numpy.dtype[Any]) -> NDArray[Any]:
    """As for one field: a float rounds short of overflow, and an integer must be exact."""
    if given.dtype == wanted or not given.size:
        return given.astype(wanted, copy=False)
    if given.dtype.kind in "iuf" and wanted.kind != "b":
        with numpy.errstate(all="ignore"):
            result = given.astype(wanted)
        if (numpy.array_equal(numpy.isinf(result), numpy.isinf(given)) if wanted.kind == "f" else
                numpy.array_equal(result, given) and given.max().item() <= numpy.iinfo(wanted).max):
            return result
    raise WrongTypeError(f"a field of {wanted} cannot hold these values of {given.dtype}")


class Query:
    """From World.query. Each use finds the objects that match by then, always in one order."""

    def __init__(self, world: World, components: Iterable[str], without: Iterable[str],
                 include_inactive: bool) -> None:
        self._world = world
        self._terms = (tuple(components), tuple(without), bool(include_inactive))
        len(self)  # reports an unknown name now

    def __len__(self) -> int:
        return self._world._match_count(self._terms)

    @property
    def objects(self) -> Objects:
        return Objects(self._world, self._world._matches(self._terms))

    def __iter__(self) -> Iterator[Object]:
        """Visits the objects that match now, but for those that are destroyed before their turn."""
        return (each for each in self.objects if self._world._alive(each.id))

    def __getitem__(self, path: str) -> NDArray[Any]:
        """A copy of a field such as "Transform.position", with a row for each object."""
        values, (kind, size, shape) = self._world._read(self._terms, path)
        return numpy.frombuffer(values, f"{kind}{size}").reshape(-1, *shape)

    def __setitem__(self, path: str, values: ArrayLike) -> None:
        """Takes a row for each object, or one value of the field for all."""
        kind, size, shape = self._world._layout(path)
        rows = _converted(numpy.asarray(values), numpy.dtype(f"{kind}{size}"))
        if rows.shape in ((), tuple(shape)):
            rows = numpy.broadcast_to(rows, (len(self), *shape))
        if rows.shape[1:] != tuple(shape):
            raise ArgumentError(f"{path}: a row has the shape {tuple(shape)}, not {rows.shape[1:]}")
        self._world._write(self._terms, path, numpy.ascontiguousarray(rows))
