"""Game-object hierarchies, stored as MessagePack and spawned by name. See docs/python.md."""
from ._hooks import Cause, Hooks
from ._native import VERSION as __version__
from ._objects import ComponentRef, Object, Objects
from ._query import Query
from ._store import Store
from ._values import List, Map, Struct, Vector, plain
from ._world import Snapshot, World
from .errors import (ArgumentError, BusyError, DataWarning, Error, FileError, FormatError,
                     LimitError, NotFoundError, StaleError, WrongTypeError)

__all__ = [
    "ArgumentError", "BusyError", "Cause", "ComponentRef", "DataWarning", "Error", "FileError",
    "FormatError", "Hooks", "LimitError", "List", "Map", "NotFoundError", "Object", "Objects",
    "Query", "Snapshot", "StaleError", "Store", "Struct", "Vector", "World", "WrongTypeError",
    "__version__", "plain",
]
