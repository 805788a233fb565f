"""Plain values as named HDF5 fields.

A number or a text is an attribute, an array is a dataset, a list or table of simple values is a JSON
attribute `name.json`, and anything else is a group whose `type` names one of the known dataclasses.
Reading builds only those classes, so opening a file never runs code from it.
"""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import h5py
import numpy as np

Classes = Mapping[str, type]
_JSON = ".json"
_SMALL = 1024


def write_field(group: h5py.Group, name: str, value: Any, skip: tuple[str, ...] = ()) -> None:
    """Store a value. Dataclass fields named in `skip` are left out, at any depth."""
    if isinstance(value, np.ndarray):
        write_array(group, name, value)
    elif isinstance(value, int | float | np.number | np.bool_) or (
        isinstance(value, str) and value.isprintable()
    ):
        group.attrs[name] = value
    elif is_dataclass(value):
        inner = _typed_group(group, name, type(value).__name__)
        for field in fields(value):
            if field.name not in skip:
                write_field(inner, field.name, getattr(value, field.name), skip)
    elif _is_simple(value):
        group.attrs[name + _JSON] = json.dumps(value, default=_plain)
    else:
        inner = _typed_group(group, name, "table" if isinstance(value, Mapping) else "list")
        if isinstance(value, Mapping):  # A key may be any text, which an HDF5 name may not.
            write_field(inner, "keys", list(value))
        for index, item in enumerate(value.values() if isinstance(value, Mapping) else value):
            write_field(inner, str(index), item, skip)


def write_array(group: h5py.Group, name: str, array: np.ndarray) -> None:
    packing = {"compression": "gzip", "fletcher32": True} if array.nbytes > _SMALL else {}
    group.create_dataset(name, data=array, **packing)


def read_field(group: h5py.Group, name: str, classes: Classes | None = None) -> Any:
    """The value that `write_field` stored. Lists come back as tuples, except inside a JSON table."""
    if name in group.attrs:
        value = group.attrs[name]
        return value.item() if isinstance(value, np.generic) else value
    if name + _JSON in group.attrs:
        return _tuples(json.loads(group.attrs[name + _JSON]))
    if name not in group:
        raise ValueError(f"{group.name.rstrip('/')}/{name} is missing")
    item = group[name]
    if isinstance(item, h5py.Dataset):
        return np.asarray(item[()])
    kind = item.attrs["type"]
    if kind in ("list", "table"):
        items = tuple(read_field(item, str(index), classes) for index in range(_length(item)))
        return items if kind == "list" else dict(zip(read_field(item, "keys"), items, strict=True))
    if kind not in (classes or {}):
        raise ValueError(f"{item.name} is of the unknown type {kind!r}")
    made = (classes or {})[kind]
    return made(
        **{each.name: read_field(item, each.name, classes) for each in fields(made) if _has(item, each.name)}
    )


def numbered(group: h5py.Group) -> list[Any]:
    """The members "0", "1", ... of a group, in order."""
    return [group[str(index)] for index in range(len(group))]


def _typed_group(group: h5py.Group, name: str, kind: str) -> h5py.Group:
    inner = group.create_group(name)
    inner.attrs["type"] = kind
    return inner


def _has(group: h5py.Group, name: str) -> bool:
    return name in group or name in group.attrs or name + _JSON in group.attrs


def _length(group: h5py.Group) -> int:
    return sum(name.removesuffix(_JSON).isdigit() for name in (*group, *group.attrs))


def _is_simple(value: Any) -> bool:
    if isinstance(value, Mapping):
        return all(isinstance(key, str) and _is_simple(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_simple, value))
    return value is None or isinstance(value, str | int | float | np.generic)


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else value.item()


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
