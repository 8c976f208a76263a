"""Compares imported Unity prefabs with a second reading of their files, through PyYAML.

Unity cannot run here. This expands instances and applies their modifications to the parsed
documents, and looks for every number and text of every object in what the command spawns. It
places rectangles by their corners, as Unity's offsetMin and offsetMax define them.
"""
import argparse
import copy
import json
import math
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import yaml  # type: ignore

HEADER = re.compile(r'^--- !u!\d+ &(-?\d+)( stripped)?\n', re.M)
UNCOMPARED = {'m_ObjectHideFlags', 'm_EditorHideFlags', 'serializedVersion', 'm_Component',
              'm_Children', 'm_RootOrder', 'm_LocalEulerAnglesHint', 'references',
              'm_ConstrainProportionsScale'}
PLACE = {'m_LocalPosition': 'position', 'm_LocalRotation': 'rotation', 'm_LocalScale': 'scale'}

# By fileID, each with its 'class', its 'body', and the documents of its 'object' and 'father'.
Documents = dict[int, Any]


def modify(body: Any, path: str, value: str) -> None:
    """Passes over what lies in a managed reference, in digits, or past an array's end."""
    short = re.sub(r'Array\.data\[(\d+)\]', r'\1', path).replace('Array.size', '#')
    *steps, last = short.split('.')
    if path.startswith('managedReferences'):
        return
    for step, following in zip(steps, [*steps[1:], last]):
        empty: Any = [] if following == '#' or following.isdigit() else {}
        if isinstance(body, list) and step.isdigit() and int(step) < len(body):
            body[int(step)] = body[int(step)] or empty
            body = body[int(step)]
        elif isinstance(body, dict) and 'rid' not in body:
            if step not in body and re.search(r'\.data\[', path.partition(step)[2]):
                return
            if isinstance(body.get(step), str):
                body[step] = None
            body = body.setdefault(step, empty)
        else:
            return
    if isinstance(body, dict) and 'rid' not in body:
        body[last] = value
    elif isinstance(body, list) and last == '#':
        body[:] = (body + [None] * int(value))[:int(value)]
    elif isinstance(body, list) and last.isdigit() and int(last) < len(body):
        body[int(last)] = value


def instantiate(source: Documents, changes: Any) -> Documents:
    made = copy.deepcopy(source)
    for change in sorted(changes['m_Modifications'], key=lambda each: len(each['propertyPath'])):
        target = made.get(int(change['target']['fileID']))
        if target:
            is_reference = change['objectReference']['fileID'] != '0'
            modify(target['body'], change['propertyPath'],
                   change['objectReference'] if is_reference else change['value'])
    for pointer in changes.get('m_RemovedComponents', []) + changes.get('m_RemovedGameObjects', []):
        made.get(int(pointer['fileID']), {})['removed'] = True
    return made


def expand(guid: str, files: dict[str, Path], done: dict[str, Documents]) -> Documents:
    if guid in done or guid not in files:
        return done.get(guid, {})
    parts = HEADER.split(files[guid].read_text(encoding='utf-8-sig'))
    own, stripped, instances = {}, {}, {}
    for number, mark, text in zip(parts[1::3], parts[2::3], parts[3::3]):
        (name, body), = yaml.load(text, getattr(yaml, 'CBaseLoader', yaml.BaseLoader)).items()
        if mark:
            stripped[int(number)] = body
        elif name == 'PrefabInstance':
            source = expand(body['m_SourcePrefab']['guid'], files, done)
            instances[int(number)] = body, instantiate(source, body['m_Modification'])
        else:
            own[int(number)] = {'class': name, 'body': body}
    found = done[guid] = dict(own)
    for number, (_, made) in instances.items():
        found.update({(number ^ inner) & (2**63 - 1): each for inner, each in made.items()})
    for number, body in stripped.items():
        made = instances[int(body['m_PrefabInstance']['fileID'])][1]
        found[number] = made.get(int(body['m_CorrespondingSourceObject']['fileID']), {})
    for each in own.values():
        for key, field in (('object', 'm_GameObject'), ('father', 'm_Father')):
            pointer = int(each['body'].get(field, {}).get('fileID', 0))
            each[key] = found.get(pointer, {}) if pointer else None
    for body, made in instances.values():
        pointer = int(body['m_Modification']['m_TransformParent']['fileID'])
        for each in made.values():
            if pointer and 'm_Father' in each.get('body', {}) and each['father'] is None:
                each['father'] = found.get(pointer, {})
    return found


def span(transform: Any, axis: str) -> tuple[float, float]:
    """A rectangle's size along one axis, and where its pivot is from its parent's."""
    if not transform or transform['class'] != 'RectTransform':
        return 0, 0
    low, high, position, delta, pivot = (
        float(transform['body'][name][axis])
        for name in ('m_AnchorMin', 'm_AnchorMax', 'm_AnchoredPosition', 'm_SizeDelta', 'm_Pivot'))
    room = span(transform['father'], axis)[0]
    edge = -room * float(transform['father']['body']['m_Pivot'][axis]) if room else 0
    start = edge + room * low + position - delta * pivot
    end = edge + room * high + position + delta * (1 - pivot)
    return end - start, start + (end - start) * pivot


def holds(found: Any, wanted: Any, counts: Counter[str]) -> bool:
    if wanted is None or (isinstance(wanted, dict) and ('fileID' in wanted or 'rid' in wanted)):
        return True
    if isinstance(wanted, dict):
        found = dict(zip('xyzw', found)) if isinstance(found, list) else found
        return isinstance(found, dict) and all(
            holds(found.get(key), item, counts) for key, item in wanted.items())
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(
            holds(a, b, counts) for a, b in zip(found, wanted))
    counts['values'] += 1
    if isinstance(found, list) and found:
        width = len(wanted) // 2 // len(found)
        return bool(b''.join(each.to_bytes(width, 'little') for each in found).hex() == wanted)
    if found == wanted or (wanted == '' and not found):
        return True
    try:
        return math.isclose(float(str(found)), float(wanted), rel_tol=1e-6, abs_tol=1e-9)
    except (TypeError, ValueError):
        return False


def matches(found: Any, documents: list[Any], is_root: bool, counts: Counter[str]) -> bool:
    for each in documents:
        body = {key: item for key, item in each['body'].items() if key not in UNCOMPARED}
        if each['class'] == 'GameObject':
            name, active = body.pop('m_Name'), body.pop('m_IsActive') == '1'
            if (name != found['name'] and not is_root) or active != found['active']:
                return False
        if 'm_Father' in body:
            place = {field: dict(body.pop(key)) for key, field in PLACE.items()}
            if each['class'] == 'RectTransform':
                counts['rectangles'] += 1
                place['position'].update({axis: span(each, axis)[1] for axis in 'xy'})
            if not holds(found['components']['Transform'], place, counts):
                return False
        if each['class'] != 'Transform' and not any(
                holds(component, body, Counter()) and holds(component, body, counts)
                for component in found['components'].values()):
            return False
    return True


def compare(documents: Documents, root: Any, counts: Counter[str]) -> list[str]:
    """The names of the objects that have no match."""
    spawned = [root]
    for tree in spawned:
        spawned += tree['children']
    unique = {id(each): each for each in documents.values() if 'body' in each}.values()
    missing = []
    for transform in (each for each in unique if 'm_Father' in each['body']):
        above, owner = transform, transform['object']
        while above and not above['object'].get('removed'):
            above = above['father']
        if above:
            continue
        parts = [owner] + [each for each in unique
                           if each['object'] is owner and not each.get('removed')]
        for index, tree in enumerate(spawned):
            compared = Counter(objects=1)
            is_root = transform['father'] is None
            if is_root == (tree is root) and matches(tree, parts, is_root, compared):
                counts.update(compared)
                del spawned[index]
                break
        else:
            missing.append(owner['body']['m_Name'])
    return missing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('command', help='the prefab command')
    parser.add_argument('corpus', type=Path, help='a folder with unity/PROJECT')
    asked = parser.parse_args()
    counts: Counter[str] = Counter()
    for project in sorted(asked.corpus.glob('unity/*/')):
        files = {yaml.load(meta.read_text(), yaml.BaseLoader)['guid']: meta.with_suffix('')
                 for meta in project.rglob('*.prefab.meta')}
        done: dict[str, Documents] = {}
        with tempfile.TemporaryDirectory() as store:
            for words in (['import', str(project), '-o', store],
                          ['check', '--strict', '--store', store]):
                subprocess.run([asked.command, *words], capture_output=True, check=True)
            for guid, path in files.items():
                name = path.relative_to(project).with_suffix('').as_posix()
                output = subprocess.check_output(
                    [asked.command, 'spawn', '--store', store, '--json', '--', name])
                for missing in compare(expand(guid, files, done), json.loads(output)[0], counts):
                    print(f'FAILED {project.name}: {name}: {missing} has other values')
                    counts['failed'] += 1
    print(*(f'{counts[key]} {key}' for key in ('objects', 'rectangles', 'values', 'failed')),
          sep=', ')
    return 1 if counts['failed'] or not counts['objects'] else 0


if __name__ == '__main__':
    sys.exit(main())
