"""Tables that say whose eye each photo shows."""

from pathlib import Path

from cupdisc.core.paths import printable
from cupdisc.io.names import NameIndex
from cupdisc.io.tables import read_column

PATIENTS_FILE = "patients.csv"


class PatientTable:
    """The columns `file` and `patient`. `file` is a photo's name, or its path from the table's own folder."""

    def __init__(self, file: Path | None) -> None:
        self.file = file
        self._by_name = read_column(file, "patient") if file else {}
        self._names = NameIndex(self._by_name)
        self._by_path = {
            (file.parent / name).resolve(): patient for name, patient in self._by_name.items() if file
        }

    @classmethod
    def in_folder(cls, folder: Path) -> "PatientTable":
        """The folder's own, or else one that knows no patient."""
        return cls(folder / PATIENTS_FILE if (folder / PATIENTS_FILE).is_file() else None)

    def patient_of(self, name: str, photo: Path) -> str:
        """Empty where the table does not say."""
        if not self.file:
            return ""
        return self._by_name.get(self._names.find(printable(name)) or "") or self._by_path.get(
            photo.resolve(), ""
        )
