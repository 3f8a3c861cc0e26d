"""Parsing what R saved, by the rdata package. It is taught to step over what plots, models and functions hold.

The numbers of the types, and the order of their parts, are those of R's src/main/serialize.c.
"""

import re
import warnings
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType, parse_data
from rdata.parser._parser import parse_r_object_info
from rdata.parser._xdr import ParserXDR

_XDR_START = re.compile(rb"(RDX[23]\n)?X\n")
_RAW, _WEAK_REFERENCE, _PERSISTENT, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 24, 23, 247, 248, 250, 252
_HAS_ATTRIBUTES = 0x200
_BYTECODE, _REPEAT, _FIRST_OF_REPEATS = 21, 243, 244
_PAIRS, _PAIRS_WITH_ATTRIBUTES = (2, 6), (239, 240)


def parse(content: bytes) -> RObject:
    with warnings.catch_warnings(action="ignore"):  # about the file's ending
        if not (start := _XDR_START.match(content)):  # R's text and native forms, which are rare
            return parse_data(content).object
        body = memoryview(content)[start.end() :]
        return _Parser(body, expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP).parse_all().object


class _Parser(ParserXDR):
    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        size = np.dtype(dtype).itemsize * length
        if len(content := self.file.read(size)) < size:
            raise EOFError("it ends too early")
        return np.frombuffer(content, np.dtype(dtype).newbyteorder(">")).astype(dtype)

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        references = [] if reference_list is None else reference_list
        flags = int.from_bytes(start := self.file.read(4))
        kind = flags & 0xFF
        if kind not in (_RAW, _WEAK_REFERENCE, _PERSISTENT, _PACKAGE, _BASE_NAMESPACE, _UNBOUND, _BYTECODE):
            self.file.seek(-len(start), 1)
            return super().parse_R_object(references)
        nothing = RObject(parse_r_object_info(RObjectType.NILVALUE.value), None, None, None)
        if kind == _RAW:
            self.parse_string(self.parse_int())
        elif kind == _BYTECODE:
            self.parse_int()  # the number of repeats
            self._skip_bytecode(_BYTECODE, references)
        elif kind in (_PERSISTENT, _PACKAGE):
            self.parse_int()
            for _ in range(self.parse_int()):  # its names
                self.parse_R_object(references)
        if kind in (_WEAK_REFERENCE, _PERSISTENT, _PACKAGE):
            references.append(nothing)
        if flags & _HAS_ATTRIBUTES:
            self.parse_R_object(references)
        return nothing

    def _skip_bytecode(self, kind: int, references: list[RObject]) -> None:
        """A compiled function, or one of its constants."""
        if kind == _FIRST_OF_REPEATS:
            _, kind = self.parse_int(), self.parse_int()
        if kind == _REPEAT:
            self.parse_int()
            return
        if kind in _PAIRS_WITH_ATTRIBUTES:
            self.parse_R_object(references)
        self.parse_R_object(references)  # the code, the tag of a pair, or else the constant itself
        parts = 0
        if kind == _BYTECODE:
            parts = self.parse_int()
        elif kind in _PAIRS + _PAIRS_WITH_ATTRIBUTES:
            parts = 2
        for _ in range(parts):
            self._skip_bytecode(self.parse_int(), references)
