"""project.json, of any version, into today's records."""

import json
import math
from typing import Any, TypeVar

import msgspec
import numpy as np

from core.errors import UserError
from core.files.format import schema, version_1
from core.files.format.archive import Archive, Damaged, require
from core.words import VERBATIM, Message, later, tr

Part = TypeVar("Part", bound=schema.Cover)

# What rewriting or converting a record of the wrong shape can raise.
_MISSHAPEN = (msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def read_manifest(archive: Archive, part: type[Part]) -> Part:
    def array(_: type, name: Any) -> np.ndarray:
        return archive.array(name)

    text = archive.manifest()
    try:
        saved = json.loads(text, object_hook=_revived, parse_float=_finite, parse_constant=_finite)
        stamp = msgspec.convert(saved, schema.Stamp)
        require(stamp.format == schema.FORMAT, later("Another program wrote it."))
        if stamp.version > schema.VERSION:
            raise UserError(
                tr("{name} was saved by a newer Descent Lab.", name=archive.name),
                tr("Update Descent Lab to open it."),
            )
        try:
            saved = version_1.migrated(saved) if stamp.version == 1 else saved
            return msgspec.convert(saved, part, dec_hook=array, str_keys=True)
        except UserError as error:  # from a setting that is out of its range
            raise Damaged(error.headline) from None
    except (*_MISSHAPEN, RecursionError) as error:
        raise Damaged(tr("A part of it cannot be read ({detail}).", detail=str(error)[:200])) from None


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def _revived(record: dict[str, Any]) -> object:
    """A message's values have no declared types, so those that are messages are known by their shape."""
    if record.keys() != {"id", "values"} or not isinstance(record["values"], dict):
        return record
    values = {name: _with_tuples(value) for name, value in record["values"].items()}
    message = Message(record["id"], values)
    try:
        str(message)
    except _MISSHAPEN:  # a sentence that this release lacks is no reason to lose the work
        return VERBATIM(**values | {"text": " ".join(map(str, (message.id, *values.values())))})
    return message


def _with_tuples(value: object) -> object:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
