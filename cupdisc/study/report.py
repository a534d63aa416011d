"""The page, and `report.html`: that page with its data inside, to be read from disk."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template

import msgspec

from cupdisc.core.atomic import atomic_write
from cupdisc.core.fingerprint import version_of
from cupdisc.core.outlines import CUP_COLOUR, DISC_COLOUR
from cupdisc.io.folders import PREVIEWS, REPORT
from cupdisc.study.cards import card, study_data
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import Row

PAGE = Path(__file__).parent / "page"

_CHUNK = 200  # cards
_MOST_CHUNKS_INSIDE = 15  # more would make the file slow to open, so they lie beside the previews


def render_page(
    *,
    modules: Mapping[str, str],
    start: str,
    title: str,
    data: str = "",
    styles: Sequence[Path] = (),
    nonce: str = "",
) -> bytes:
    """
    Args:
        modules: the address of each JavaScript module, by the name under which it is imported.
        start: the module that runs.
    """
    colours = f":root {{ --disc: rgb{DISC_COLOUR}; --cup: rgb{CUP_COLOUR}; }}\n"
    style = colours + "".join(file.read_text(encoding="utf-8") for file in (PAGE / "page.css", *styles))
    imports = json.dumps({"imports": modules})
    template = Template((PAGE / "page.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=title, style=style, imports=imports, start=start, data=data, nonce=nonce
    ).encode()


class ReportView:
    """Knows which of the report's files still hold, so that writing it again costs little."""

    def __init__(self, results: ResultFolder) -> None:
        self.results = results
        self._written: dict[int, tuple[list[int], str]] = {}

    def write(self, methods: str) -> None:
        results = self.results
        with results.lock("views"):
            with results.locked():
                rows = list(results.ordered())
            chunks = [rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK)]
            inside = len(chunks) <= _MOST_CHUNKS_INSIDE
            study = study_data(results, rows) | {"chunk": _CHUNK, "methods": methods}
            blocks = {"study": study}
            for number, chunk in enumerate(chunks):
                if inside:
                    blocks[f"cards-{number}"] = {"cards": list(map(card, chunk))}
                else:
                    self._write_chunk(number, chunk)
            for file in results.folder.glob(f"{PREVIEWS}/cards-*.js"):
                if inside or file.stem not in map("cards-{}".format, range(len(chunks))):
                    file.unlink()
            data = "".join(
                f'<script type="application/json" id="{name}">{_json(value)}</script>\n'
                for name, value in blocks.items()
            )
            # A page that is opened from disk may not load modules from files.
            modules = {
                f"page/{file.name}": f"data:text/javascript;base64,{b64encode(file.read_bytes()).decode()}"
                for file in sorted(PAGE.glob("*.js"))
            }
            title = "cupdisc evaluation" if study["evaluation"] else "cupdisc report"
            page = render_page(modules=modules, start="page/report.js", title=title, data=data)
            atomic_write(results.folder / REPORT, page)

    def _write_chunk(self, number: int, rows: Sequence[Row]) -> None:
        file, changes = self.results.folder / PREVIEWS / f"cards-{number}.js", [row.changed for row in rows]
        if self._written.get(number) != (changes, version_of(file)):
            atomic_write(file, f"document.currentScript.cards = {_json(list(map(card, rows)))};".encode())
            self._written[number] = changes, version_of(file)


def _json(value: object) -> str:
    """No text in it can end the script element that holds it."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")
