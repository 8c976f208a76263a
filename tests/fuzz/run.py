"""Seeds and runs fuzz targets: run.py FOLDER SECONDS JOBS NAME...

Each target's corpus, log and findings are kept in FOLDER/NAME.
"""
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack

SEEDS = Path("tests/fuzz/seeds")
FIXTURES = Path("tests/fixtures")
# Each reader's dictionary is the short strings of its source, and the words of its seeds.
READERS = {
    "prefab": ["text/*/*.c", "types/*/builtins.c"],
    "types": ["text/read/types_file.c", "text/read/scalars.c", "types/*/*.c"],
    "pack": ["store/document/*.c", "store/pack/*.c", "codec/*.c", "codec/*/*.c",
             "types/*/builtins.c"],
    "save": ["instance/format/*.c", "codec/*.c", "codec/*/*.c", "types/*/builtins.c"],
    "rpc": ["service/methods/*.c", "service/calls/*.c", "service/state/*.c",
            "text/write/former_names.c", "codec/struct_keys.c", "types/*/builtins.c"],
    "path": ["text/read/scalars.c", "text/read/values.c", "codec/struct_keys.c",
             "types/*/builtins.c"],
    "gltf": ["import/gltf/*.c"],
    "godot": ["import/godot/*.c"],
    "unity": ["import/unity/*.c"],
}


def flattened(path):
    """An example file, for a folder that has no folders."""
    return re.sub(rb"\b(effects|levels|ships|weapons|world)/", b"", path.read_bytes())


def sealed(document):
    """A pack or a save, with its checksum put right."""
    data = bytes([0x80 + len(document)])
    for key, value in document.items():
        data += msgpack.packb(key) + msgpack.packb(zlib.crc32(data) if key == "checksum" else value)
    return data


def with_references(value):
    return msgpack.ExtType(1, msgpack.packb(value["$ref"])) if "$ref" in value else value


def save_of(sections):
    packed = {key: msgpack.packb(items) for key, items in sections.items()}
    return sealed({"magic": "prefab save", "version": 1, **packed, "checksum": 0})


def small_packs():
    """Each prefab of the fixture alone, as a small input runs many times faster."""
    whole = msgpack.unpackb((FIXTURES / "version1.pfpack").read_bytes())
    for entry, prefab in zip(whole["index"], whole["prefabs"]):
        yield sealed({**whole, "index": [entry], "prefabs": [prefab]})


def binary_gltf(text):
    """A .glb of this JSON, with a binary chunk after it."""
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4sI", 4, b"BIN", 0)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def seeds(name):
    for path in sorted(SEEDS.glob(name + "*")):
        if name == "rpc":
            for calls in json.loads(path.read_text()):
                yield msgpack.packb([[0, 1, call[0], call[1:]] for call in calls])
        elif name == "save":
            yield from map(save_of, json.loads(path.read_text(), object_hook=with_references))
        else:
            yield path.read_bytes()
        if name == "gltf":
            yield binary_gltf(path.read_bytes())
    if name == "pack":
        yield from small_packs()
    if name in ("pack", "save"):
        yield from (path.read_bytes() for path in FIXTURES.glob("*.pf" + name))
    if name in ("prefab", "types"):
        for folder in (FIXTURES, Path("prefabs")):
            yield from (flattened(path) if folder != FIXTURES else path.read_bytes()
                        for path in sorted(folder.rglob(f"*.{name}.yaml")))


def dictionary(name, inputs):
    words = set()
    for pattern in READERS[name]:
        for path in Path("src").glob(pattern):
            words.update(re.findall(rb'(?<!include )"([!#$&-\[\]-~]{1,32})"', path.read_bytes()))
    for data in inputs:
        words.update(re.findall(rb"[A-Za-z_$][\w/]{2,31}", data))
    words.update([b"4294967295", b"-9223372036854775808", b"1e39", b"1e308", b"\\u0000", b"../"])
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n'
                   for word in sorted(words))


def run(folder, seconds, name):
    home = folder / name
    (home / "corpus").mkdir(parents=True, exist_ok=True)
    inputs = list(seeds(name))
    for number, data in enumerate(inputs):
        (home / "corpus" / f"seed-{number}").write_bytes(data)
    (home / "words").write_text(dictionary(name, inputs))
    # In memory where that is possible, as the importers flush every file to the disk.
    parent = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=parent) as scratch, open(home / "log", "wb") as log:
        status = subprocess.call(
            [folder / f"{name}_fuzz", f"-max_total_time={seconds}", "-max_len=8192", "-timeout=20",
             f"-dict={home}/words", f"-artifact_prefix={home}/", home / "corpus"],
            stderr=log, env={"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ,
                             "TMPDIR": scratch})
    text = (home / "log").read_text(errors="replace")
    steps = [(int(runs), int(edges)) for runs, edges in re.findall(r"#(\d+)\s.* cov: (\d+)", text)]
    if status != 0 or not steps:
        print(f"{name}: FAILED; see {home}/log", flush=True)
        return False
    runs, edges = steps[-1]
    late = edges - max((seen for at, seen in steps if at <= runs * 0.75), default=steps[0][1])
    print(f"{name}: {runs} runs, {edges} edges, {late} of them new in the last quarter", flush=True)
    return True


if __name__ == "__main__":
    with ThreadPoolExecutor(int(sys.argv[3])) as pool:
        passed = pool.map(lambda name: run(Path(sys.argv[1]), sys.argv[2], name), sys.argv[4:])
    sys.exit(not all(passed))
