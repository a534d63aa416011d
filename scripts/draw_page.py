"""Draw the README's picture: the review page, on scikit-image's CC0 photo of a retina."""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from selenium.webdriver.support.wait import WebDriverWait

from scripts.browser import chromium, reviewing

PICTURE = Path(__file__).parents[1] / "docs/review.jpg"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium(1120, 640) as browser:
        subprocess.run([sys.executable, "-m", "cupdisc", "demo", "-o", folder], check=True)
        with reviewing(Path(folder)) as (address, _):
            browser.get(f"{address}#photo=retina")
            script = (
                "return document.querySelector('canvas').getContext('2d').getImageData(700, 20, 1, 1).data[0]"
            )
            WebDriverWait(browser, 20).until(lambda _: browser.execute_script(script))
            Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB").save(PICTURE, quality=88)


if __name__ == "__main__":
    main()
