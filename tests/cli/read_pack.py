"""Reads a pack as docs/formats.md describes it, with Python's msgpack and zlib alone.

Usage: read_pack.py PACK. It verifies every checksum, checks that the description is enough to
write the same bytes again, and prints the types and the prefabs, one on each line.
"""

import sys
import zlib

import msgpack

KEYS = ["magic", "version", "types", "index", "checksum", "prefabs"]


def require(condition, problem):
    if not condition:
        sys.exit(problem)


def as_map(pairs):
    """A dict cannot have a list as a key, and a map<vec2, T> does."""
    return dict(pairs) if all(isinstance(key, str) for key, _ in pairs) else pairs


def as_reference(code, body):
    require(code == 1, f"unknown extension {code}")
    return {"$ref": msgpack.unpackb(body)}


def document(data):
    return msgpack.unpackb(
        data, strict_map_key=False, object_pairs_hook=as_map, ext_hook=as_reference
    )


def head_of(data):
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    unpacker.read_map_header()
    for _ in range(2 * KEYS.index("checksum")):
        unpacker.skip()
    return data[: unpacker.tell()]


def main(path):
    with open(path, "rb") as file:
        data = file.read()
    pack = msgpack.unpackb(data)
    require(list(pack) == KEYS, "wrong keys")
    require(pack["magic"] == "prefab pack" and pack["version"] in (1, 2), "not a known pack")
    require(zlib.crc32(head_of(data)) == pack["checksum"], "the head is damaged")
    require(msgpack.packb(pack) == data, "not in the shortest forms")
    require(len(pack["index"]) == len(pack["prefabs"]), "the index is incomplete")
    for declaration in document(pack["types"]):
        print(ascii(declaration))
    for (name, size, checksum, aliases), body in zip(pack["index"], pack["prefabs"]):
        require((len(body), zlib.crc32(body)) == (size, checksum), f"{name} is damaged")
        print(ascii(name), ascii(aliases), ascii(document(body)))


if __name__ == "__main__":
    main(sys.argv[1])
