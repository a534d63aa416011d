"""Starting the server, for `cupdisc label`."""

import importlib.util
import json
import logging
import os
import shutil
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.model_folder import find_model
from cupdisc.inference.settings import Settings
from cupdisc.io.datastore import DatastoreFolder
from cupdisc.io.discovery import find_photos
from cupdisc.io.folders import LABELS, is_studies_folder
from cupdisc.io.labels.mask_files import is_mask_file
from cupdisc.label_app.copies import COPIES
from cupdisc.study.opening import open_results
from cupdisc.study.to_datastore import copy_outlines

APP = Path(__file__).parent


def serve(
    studies: Path,
    *,
    results: Path | None,
    host: str,
    port: int,
    model: str | None,
    say: Callable[[str], None],
) -> None:
    if not importlib.util.find_spec("monailabel"):
        raise CupdiscError(
            "this needs MONAI Label. In cupdisc's checkout, run: pip install '.[label]'; "
            "or use scripts/run label STUDIES, which installs it"
        )
    if not studies.is_dir():
        raise CupdiscError(f"{studies} does not exist or is not a folder")
    find_photos(studies)
    if not is_studies_folder(studies) and any(map(is_mask_file, studies.glob(f"{LABELS}/*"))):
        raise CupdiscError(f"the server saves its labels in {studies / LABELS}; rename that folder to masks")
    count = len(DatastoreFolder(studies).photos())
    start = model and find_model(model)
    if start:
        Settings.read(start)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise CupdiscError(
            f"cannot listen on {host}, port {port}: {error.strerror}; try another --port"
        ) from None
    address, port = listener.getsockname()[:2]
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    conf = {"remote": str(not ip_address(address).is_loopback), **({"model": str(start)} if start else {})}

    if results:
        copied, kept = copy_outlines(open_results(results), studies)
        say(f"Outlines taken from {results}: {copied}. Left, since a later label is saved here: {kept}")
    shutil.rmtree(studies / COPIES, ignore_errors=True)  # what a killed server left

    # MONAI Label writes into its app's folder, and logs name the photos.
    with listener, TemporaryDirectory(prefix="cupdisc-") as app:
        shutil.copy(APP / "main.py", app)
        _log_to(Path(app, "logs", "app.log"))
        # Through the environment, which the process that trains inherits.
        os.environ.update(
            MONAI_LABEL_APP_DIR=app,
            MONAI_LABEL_STUDIES=str(studies.resolve()),
            MONAI_LABEL_APP_CONF=json.dumps(conf),
            MONAI_LABEL_SERVER_PORT=str(port),
            MONAI_LABEL_SESSION_PATH=str(Path(app, "sessions")),
        )
        tempfile.tempdir = os.environ["TMPDIR"] = app  # for what viewers upload
        import uvicorn

        with redirect_stdout(None):  # it would say that all origins are allowed, which the guard prevents
            from monailabel.app import app as service
        from monailabel.utils.async_tasks.task import AsyncTask

        server = uvicorn.Server(uvicorn.Config(service, log_config=None, access_log=False))
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the photos' copies are removed
        if closing := getattr(signal, "SIGHUP", None) or getattr(signal, "SIGBREAK", None):  # the terminal
            signal.signal(closing, lambda *_: signal.raise_signal(signal.SIGTERM))
        say(f"Serving {count} photos at {url}. Stop with Ctrl+C.")
        try:
            with suppress(KeyboardInterrupt):
                server.run([listener])
        finally:
            AsyncTask.stop("train")
            logging.shutdown()


def _log_to(file: Path) -> None:
    file.parent.mkdir()
    handlers: list[logging.Handler] = [
        logging.StreamHandler(),
        logging.FileHandler(file, encoding="utf-8", errors="backslashreplace"),
    ]
    logging.basicConfig(level=logging.WARNING, format="%(message)s", handlers=handlers)
    for name in ("cupdisc", "task_train"):
        logging.getLogger(name).setLevel(logging.INFO)
    logging.getLogger("timeloop").disabled = True
