"""Time the pairing of photos with masks, and the matching of a table, where all photos have two names."""

import tempfile
import time
from pathlib import Path

import click

from cupdisc.io.cases import find_cases
from cupdisc.io.diagnoses import read_diagnoses


@click.command(help=__doc__)
@click.argument("counts", metavar="[PATIENTS]...", nargs=-1, type=int)
def main(counts: tuple[int, ...]) -> None:
    for count in counts or (1000, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            folder, names = Path(scratch), [f"{n}/{eye}" for n in range(count) for eye in ("left", "right")]
            for name in names:
                for file in (folder / f"images/{name}.jpg", folder / f"masks/{name}.png"):
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.touch()
            # As a spreadsheet's user on Windows types them, so that no row matches exactly.
            rows = (f"{name.upper().replace('/', chr(92))};{at % 2}\n" for at, name in enumerate(names))
            (table := folder / "table.csv").write_text("file;glaucoma\n" + "".join(rows))
            start = time.perf_counter()
            cases = find_cases(folder)
            paired = time.perf_counter()
            matched = len(read_diagnoses(table, cases))
            click.echo(
                f"{count} patients: {len(cases)} photos paired in {paired - start:.2f} s, "
                f"and {matched} rows matched in {time.perf_counter() - paired:.2f} s"
            )


if __name__ == "__main__":
    main()
