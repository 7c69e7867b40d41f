"""The zip archive that holds an .xlsx or .xlsb workbook, with one part for each sheet."""

import io
import posixpath
from collections.abc import Callable, Mapping
from xml.etree import ElementTree
from zipfile import ZipFile

from rankcut.intake.readers.excel.survey import SheetSurvey, WorkbookSurvey


def survey_package(
    package: ZipFile,
    relations: str,
    names: Mapping[str, str],
    survey_sheet: Callable[[bytes], SheetSurvey],
    first_rows: Callable[[bytes], bytes],
) -> WorkbookSurvey:
    """Survey each sheet, and copy the workbook with only the `first_rows` of those that are too large to load.

    `names` gives each sheet's name by its id in the part `relations`, which says where the sheet is.
    """
    by_part = {
        posixpath.normpath(posixpath.join("/xl", each.get("Target", ""))).lstrip("/").casefold(): names[key]
        for each in ElementTree.fromstring(package.read(relations))
        if (key := each.get("Id", "")) in names
    }
    endings = (".rels", posixpath.splitext(relations.removesuffix(".rels"))[1])  # and so no pictures
    sheets, content = {}, io.BytesIO()
    with ZipFile(content, "w") as copy:  # uncompressed, so that calamine does not inflate it all again
        for part in dict.fromkeys(package.namelist()):
            if not part.endswith(endings):
                continue
            stored = package.read(part)
            if (name := by_part.get(part.casefold())) is not None:
                sheets[name] = survey_sheet(stored)
                stored = first_rows(stored) if sheets[name].far_cell else stored
            copy.writestr(part, stored)
    content.seek(0)
    return WorkbookSurvey(content, sheets)
