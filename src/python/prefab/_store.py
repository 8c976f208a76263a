"""A store of types and prefabs."""
from __future__ import annotations

import os

from . import _native
from .errors import StaleError

Path = str | os.PathLike[str]


class Store:
    """Loads its layers in order, each over those before it. Worlds can share a store."""

    _capsule: object = None

    def __init__(self, *layers: Path | bytes) -> None:
        self._capsule = _native._create_store()
        for layer in layers:
            self.load(layer)

    def _opened(self) -> object:
        capsule = self._capsule
        if capsule is None:
            raise StaleError("the store is closed")
        return capsule

    def load(self, layer: Path | bytes) -> None:
        """Takes the path of a folder or a pack, or a pack's bytes. A known path is reloaded."""
        if isinstance(layer, bytes):
            _native._load_pack(self._opened(), layer)
        else:
            _native._load(self._opened(), os.fsencode(layer))

    def unload(self, path: Path) -> None:
        _native._unload(self._opened(), os.fsencode(path))

    def write_pack(self, path: Path) -> None:
        _native._write_pack(self._opened(), os.fsencode(path))

    @property
    def prefabs(self) -> list[str]:
        """Their names, sorted."""
        return _native._prefabs(self._opened())

    def close(self) -> None:
        """Its worlds go on working."""
        self._capsule = None

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
