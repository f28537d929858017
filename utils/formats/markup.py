"""XML without entities, deep nesting or namespaces."""

import contextlib
import re
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from graphscribe.config.errors import InputError
from graphscribe.utils.formats.limits import MAX_NESTING
from graphscribe.utils.formats.records import File, shown, too_deep

_DECLARED = re.compile(rb"""<\?xml[^>]{0,100}encoding=["']([\w-]+)""")


def parse_xml(file: File, root: str) -> Element:
    """Tags lose their prefixes, since tools disagree about the namespaces of these formats."""
    builder, parser, depth = TreeBuilder(), expat.ParserCreate("utf-8"), 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_NESTING:
            raise too_deep(file)
        builder.start(tag.rpartition(":")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag.rpartition(":")[2])

    def refuse(*_: Any) -> None:
        raise InputError(f"{file}, line {parser.CurrentLineNumber}: XML entities are not read")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.EntityDeclHandler = parser.AttlistDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        # Space before the declaration is an error to expat. Moved behind it, the lines still count.
        parser.Parse(re.sub(r"\A(\s+)(<\?xml[^>]*>)", r"\2\1", _text(file)).encode(), True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"{file}, line {error.lineno}: not valid XML: {cause}") from None
    if (element := builder.close()).tag.lower() != root:
        raise InputError(f"{file}: expected the element <{root}>, found {shown(element.tag)}")
    return element


def _text(file: File) -> str:
    """An editor that saves as UTF-8 leaves the declaration as it was, so that comes second."""
    if declared := _DECLARED.match(file.data):
        for encoding in ("utf-8", declared[1].decode()):
            with contextlib.suppress(LookupError, ValueError):
                return file.data.decode(encoding).encode().decode().removesuffix("\x1a")
    return file.text
