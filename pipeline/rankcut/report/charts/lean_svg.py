"""Vega's SVG without what draws nothing. WeasyPrint's time goes by the number of elements."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

SVG = "{http://www.w3.org/2000/svg}"
UNUSED = ("class", "role", "aria-hidden", "aria-label", "aria-roledescription", "pointer-events")


def lean(svg: str) -> str:
    """The same picture. Its ids count from one, so that its text does not depend on what was drawn before it."""
    root = ElementTree.fromstring(svg)
    ids = {element.attrib["id"]: f"id{n}" for n, element in enumerate(root.iterfind(".//*[@id]"), 1)}
    renamed = ids | {f"url(#{old})": f"url(#{new})" for old, new in ids.items()}
    (root,) = _needed(root, renamed)
    root.set("xmlns", SVG.strip("{}"))
    return ElementTree.tostring(root, encoding="unicode")


def _needed(element: Element, renamed: dict[str, str]) -> Iterator[Element]:
    """The element, or its children in its place, or nothing."""
    is_frame = element.get("class") in ("background", "foreground")
    if is_frame and not {"fill", "stroke"}.intersection(element.attrib):
        return
    element.tag = element.tag.removeprefix(SVG)
    element.attrib = {name: renamed.get(value, value) for name, value in element.items() if name not in UNUSED}
    if element.get("transform") == "translate(0,0)":
        del element.attrib["transform"]
    element[:] = [kept for child in element for kept in _needed(child, renamed)]
    if element.tag == "g" and not (element.attrib and len(element)):
        yield from element
    else:
        yield element
