"""Checks the importers on real projects, or times the strategies on them.

CORPUS holds a folder for each project, two levels down (ENGINE/PROJECT), and may hold shapes.tsv
with the columns project, file, objects, depth and complete.
"""
import argparse
import csv
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Optional

STRATEGIES = ('compiled', 'handwritten', 'reflected', 'serialized')
EXTENSIONS = ('.gltf', '.glb', '.tscn', '.prefab', '.unity')
COMMAND_SECONDS = 120
SAMPLE = 12  # of each project's files, which are imported alone too

Shape = tuple[int, int]  # objects and depth
Shapes = dict[str, Optional[Shape]]  # by file; None where the table is not sure


class Failure(Exception):
    """What went wrong in one check."""


@dataclass
class Project:
    """One project's files, and the folder for what is made from them."""

    command: str
    name: str
    source: Path
    work: Path
    shapes: Shapes = field(default_factory=dict)

    def run(self, *words: object) -> bytes:
        """The command's output; it must succeed."""
        line = [self.command, *map(str, words)]
        try:
            done = subprocess.run(line, capture_output=True, timeout=COMMAND_SECONDS, check=False)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Failure(str(error)) from error
        if done.returncode != 0:
            lines = done.stderr.decode(errors='replace').splitlines()
            shown = [text for text in lines if 'warning:' not in text][:10]
            raise Failure('\n    '.join([f'{words[0]} exits with {done.returncode}', *shown]))
        return done.stdout

    def prefabs(self, store: str) -> dict[str, int]:
        """The number of objects in each prefab."""
        listed = json.loads(self.run('list', '--json', '--store', self.work / store))
        return {prefab['name']: prefab['objects'] for prefab in listed}

    def spawn(self, name: str, store: str, strategy: str = STRATEGIES[0]) -> bytes:
        """Two instances, since a batch's later ones are made in another way than its first."""
        return self.run('spawn', '--store', self.work / store, '--strategy', strategy,
                        '--count', 2, '--json', '--', name)

    def files(self) -> list[str]:
        """Those that the table lists, and those that are there."""
        found = {path.relative_to(self.source).as_posix() for path in self.source.rglob('*')
                 if path.suffix.lower() in EXTENSIONS and path.is_file()}
        return sorted(found | set(self.shapes))


def find_projects(command: str, corpus: Path, work: Path) -> list[Project]:
    shapes: dict[str, Shapes] = {}
    if (corpus / 'shapes.tsv').exists():
        with open(corpus / 'shapes.tsv', encoding='utf-8-sig', newline='') as table:
            for row in csv.DictReader(table, delimiter='\t', quoting=csv.QUOTE_NONE):
                shape = (int(row['objects']), int(row['depth']))
                known = shape if row['complete'] == 'yes' else None
                shapes.setdefault(row['project'], {})[row['file']] = known
    folders = {path.relative_to(corpus).as_posix() for path in corpus.glob('[!.]*/[!.]*/')
               if path.is_dir()}
    return [Project(command, name, corpus / name, work / name, shapes.get(name, {}))
            for name in sorted(folders | set(shapes))]


def contents(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes()
            for path in folder.rglob('*') if path.is_file()}


def shape_of(root: Any) -> Shape:
    objects = depth = 0
    level = [root]
    while level:
        objects += len(level)
        depth += 1
        level = [child for tree in level for child in tree['children']]
    return objects, depth


def check_import(project: Project) -> None:
    project.work.mkdir(parents=True)
    project.run('import', project.source, '-o', project.work / 'store')


def check_repeat(project: Project) -> None:
    """Into a new folder, and then over the files of that import."""
    first = contents(project.work / 'store')
    for _ in range(2):
        project.run('import', project.source, '-o', project.work / 'again')
        again = contents(project.work / 'again')
        changed = sorted(path for path in {*first, *again} if first.get(path) != again.get(path))
        if changed:
            raise Failure(f'{len(changed)} of the files differ, first {changed[0]}')


def check_store(project: Project) -> None:
    project.run('check', '--strict', '--store', project.work / 'store')


def check_pack(project: Project) -> None:
    work = project.work
    project.run('pack', '--store', work / 'store', '-o', work / 'first.pfpack')
    project.run('unpack', '--store', work / 'first.pfpack', '-o', work / 'unpacked')
    project.run('pack', '--store', work / 'unpacked', '-o', work / 'second.pfpack')
    if (work / 'first.pfpack').read_bytes() != (work / 'second.pfpack').read_bytes():
        raise Failure('the unpacked store packs to other bytes')
    if project.prefabs('store') != project.prefabs('first.pfpack'):
        raise Failure('the pack lists other prefabs than the folder')


def check_prefab(project: Project, name: str, shape: Optional[Shape]) -> None:
    expected = project.spawn(name, 'store')
    faults = [f'{strategy}, from the pack, gives other JSON' for strategy in STRATEGIES
              if project.spawn(name, 'first.pfpack', strategy) != expected]
    if project.spawn(name, 'second.pfpack') != expected:
        faults.append('after unpacking it gives other JSON')
    found = shape_of(json.loads(expected)[0])
    if shape and found != shape:
        faults.append(f'objects and depth are {found}, but shapes.tsv has {shape}')
    if faults:
        raise Failure('; '.join(faults))


def untyped(value: Any) -> Any:
    """Without the marks of its field's type, which other files may widen to `any`."""
    if isinstance(value, dict) and set(value) == {'object', 'type'} and \
            isinstance(value['object'], dict):
        value = {**value['object'], 'type': value['type']}
    if isinstance(value, dict) and value.get('type') == 'GameObject' and 'ref' in value:
        return {'ref': value['ref']}
    if isinstance(value, list) and value and all(
            isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str)
            for pair in value) and len(dict(value)) == len(value):
        return dict(value)
    return None if value in ('', [], {}) else value


def differences(alone: Any, whole: Any, path: str, names: dict[str, str]) -> Iterator[str]:
    """A field that only other files have must be null or empty. `names` maps prefabs' names."""
    alone, whole = untyped(alone), untyped(whole)
    if isinstance(alone or {}, dict) and isinstance(whole or {}, dict) and (alone or whole):
        alone, whole = alone or {}, whole or {}
        for key in {**alone, **whole}:
            yield from differences(alone.get(key), whole.get(key), f'{path}.{key}', names)
    elif isinstance(alone, list) and isinstance(whole, list) and len(alone) == len(whole):
        for index, pair in enumerate(zip(alone, whole)):
            yield from differences(pair[0], pair[1], f'{path}.{index}', names)
    elif isinstance(alone, (int, float)) and isinstance(whole, (int, float)):
        if not math.isclose(alone, whole, rel_tol=2e-7):
            yield f'{path} is {alone} alone, and {whole} in the project'
    elif alone != whole and not (isinstance(alone, str) and whole is not None and
                                 names.get(os.path.splitext(alone)[0], names.get(alone)) in
                                 (whole, os.path.splitext(str(whole))[0])):
        yield f'{path} is {alone!r:.60} alone, and {whole!r:.60} in the project'


def rooted(project: Project) -> Path:
    """A copy in which a lone file finds the same project, though a corpus keeps few files."""
    copy = project.work / 'source'
    if not copy.exists():
        for path, content in contents(project.source).items():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(content)
            if path.suffix == '.meta' and len(path.parts) > 1:
                (copy / 'ProjectSettings').mkdir(exist_ok=True)
                (copy / path.parts[0] / 'package.json.meta').touch()
    return copy


def check_alone(project: Project, file: str, name: str) -> None:
    """What a file imports to does not depend on the files that are imported with it."""
    store = f'alone/{file}'
    project.run('import', rooted(project) / file, '-o', project.work / store)
    listed = project.prefabs(store)
    stem = os.path.splitext(file)[0]
    own = max((each for each in listed if f'/{stem}'.endswith(f'/{each}')), key=len)
    names = {each: stem.removesuffix(own) + each for each in listed}
    alone, whole = (json.loads(project.spawn(*pair))[0] for pair in ((own, store), (name, 'store')))
    found = list(differences(alone, whole, '', names))
    if found:
        raise Failure(f'{len(found)} of the values differ; {found[0]}')


# A check's name, and what went wrong or None.
Outcome = tuple[str, Optional[str]]


def attempt(label: str, check: Any, *arguments: object) -> Outcome:
    try:
        check(*arguments)
    except (Failure, OSError, ValueError) as failure:
        return label, str(failure)
    return label, None


def check_project(project: Project) -> tuple[list[Outcome], dict[str, Optional[Shape]]]:
    """The checks of the whole project, and the prefabs to check next."""
    steps = {'import': check_import, 'import again': check_repeat, 'check': check_store,
             'pack and unpack': check_pack}
    outcomes = [attempt(f'{project.name}: {label}', step, project) for label, step in steps.items()]
    prefabs: dict[str, Optional[Shape]] = {}
    outcomes.append(attempt(f'{project.name}: list',
                            lambda: prefabs.update(dict.fromkeys(project.prefabs('store')))))
    if outcomes[-1][1] is not None:
        return outcomes, prefabs
    files = project.files()
    sample = files[::math.ceil(len(files) / SAMPLE) or 1]
    for file in files:
        # A file whose name is another's but for the extension may keep the extension.
        names = [name for name in (file, os.path.splitext(file)[0]) if name in prefabs]
        if names:
            prefabs[names[0]] = project.shapes.get(file)
            if file in sample:
                outcomes.append(attempt(f'{project.name}: {file} alone', check_alone, project,
                                        file, names[0]))
        else:
            outcomes.append((f'{project.name}: {file}', 'it was not imported'))
    return outcomes, prefabs


def check_all(projects: list[Project]) -> int:
    outcomes: list[Outcome] = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        waiting = []
        for project, (whole, prefabs) in zip(projects, pool.map(check_project, projects)):
            outcomes += whole
            waiting += [pool.submit(attempt, f'{project.name}: {name}', check_prefab, project,
                                    name, shape) for name, shape in prefabs.items()]
        outcomes += [future.result() for future in waiting]
    failures = [(label, fault) for label, fault in outcomes if fault is not None]
    for label, fault in failures:
        print(f'FAILED {label}: {fault}')
    print(f'{len(outcomes) - len(failures)} passed, {len(failures)} failed')
    return 1 if failures else 0


def sample_order(sizes: dict[str, int]) -> list[str]:
    """The largest first, then the median, the quartiles and so on: any start is a fair sample."""
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    bits = len(names).bit_length()
    ranks = [len(names) * int(f'{turn:0{bits}b}'[::-1], 2) >> bits for turn in range(1 << bits)]
    return [names[rank] for rank in dict.fromkeys(ranks)] if names else []


def time_prefab(project: Project, name: str) -> dict[str, float]:
    """Each strategy's time for a batch, as a multiple of the floor."""
    output = project.run('bench', '--store', project.work / 'first.pfpack', '--case', 'batch',
                         '--json', '--', name)
    ratios = {row['subject']: row['ratio_to_floor'] for row in json.loads(output)['results']
              if row['case'] == 'batch'}
    missing = [strategy for strategy in STRATEGIES if ratios.get(strategy) is None]
    if missing:
        raise Failure(f'{name}: the benchmark has no figure for {missing[0]}')
    return ratios


def bench_all(projects: list[Project], seconds: float) -> int:
    """Projects take turns, a prefab at a time; the first turn is taken whatever the time."""
    deadline = time.monotonic() + seconds
    sizes = {}
    for project in projects:
        check_import(project)
        project.run('pack', '--store', project.work / 'store', '-o', project.work / 'first.pfpack')
        sizes[project.name] = project.prefabs('first.pfpack')
    orders = {name: sample_order(listed) for name, listed in sizes.items()}
    timed: dict[str, dict[str, dict[str, float]]] = {name: {} for name in sizes}
    for turn in range(max(map(len, orders.values()))):
        for project in projects:
            order = orders[project.name]
            if turn < len(order) and (turn == 0 or time.monotonic() < deadline):
                timed[project.name][order[turn]] = time_prefab(project, order[turn])

    print('A batch as a multiple of the floor: the median of the prefabs that were timed.\n')
    print('| project | prefabs timed | most objects |',
          *(f'`{strategy}` |' for strategy in STRATEGIES), 'worst `compiled` | which is |')
    print('|---' + '|--:' * (len(STRATEGIES) + 3) + '|---|')
    for name, rows in timed.items():
        if not rows:
            continue
        worst, which = max((ratios['compiled'], prefab) for prefab, ratios in rows.items())
        medians = [statistics.median(ratios[strategy] for ratios in rows.values())
                   for strategy in STRATEGIES]
        figures = [f'{ratio:,.0f} |' if ratio >= 100 else f'{ratio:.3g} |'
                   for ratio in [*medians, worst]]
        print(f'| {name} | {len(rows)} of {len(sizes[name])} | {max(sizes[name].values())} |',
              *figures, f'`{which.rpartition("/")[2]}` |')
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('command', help='the prefab command')
    parser.add_argument('corpus', type=Path)
    parser.add_argument('--bench', action='store_true', help='time the strategies instead')
    parser.add_argument('--seconds', type=float, default=40, help='how long to time (default: 40)')
    asked = parser.parse_args()
    if not shutil.which(asked.command):
        parser.error(f"cannot run '{asked.command}'")
    with tempfile.TemporaryDirectory() as work:
        projects = find_projects(asked.command, asked.corpus.absolute(), Path(work))
        if not projects:
            parser.error(f"'{asked.corpus}' has no folders ENGINE/PROJECT")
        try:
            return bench_all(projects, asked.seconds) if asked.bench else check_all(projects)
        except Failure as failure:
            print(f'error: {failure}', file=sys.stderr)
            return 1


if __name__ == '__main__':
    sys.exit(main())
