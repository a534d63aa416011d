"""A real MONAI Label server on loopback."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from monailabel.client.client import MONAILabelClient

SLICER = {"result_extension": ".nrrd", "result_dtype": "uint8"}


@contextmanager
def running(command, log, url=None):
    """A client of the server that a command starts, once it answers."""
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT) as server,
    ):
        try:
            while server.poll() is None:
                with suppress(TypeError, OSError):  # it has not said its address yet, or is not listening
                    client = MONAILabelClient(
                        url or re.search(r"http://[\d.:]+\d", log.read_text())[0], log.parent
                    )
                    client.info()
                    break
                time.sleep(0.1)
            assert server.poll() is None, log.read_text()
            client.process = server
            yield client
        finally:
            server.terminate()


def serving(studies, log, *options):
    return running([sys.executable, "-m", "cupdisc", "label", studies, "--port", "0", *options], log)
