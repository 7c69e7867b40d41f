import html
import json
import re
import shutil
import subprocess

import pytest

from rankcut.report.documents import draw
from tests.render.reading import review, stated

pytestmark = pytest.mark.browser

# The report has no script, so a frame of the wanted width holds it and measures it.
FRAME = """<!DOCTYPE html><meta charset="utf-8"><pre id="found"></pre><script>
function measure(frame) {
  const page = frame.contentDocument, images = [...page.images];
  found.textContent = JSON.stringify({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    scrolling: [...page.querySelectorAll(".scroll")].filter(table => table.scrollWidth > table.clientWidth + 1).length,
    images: images.length,
    broken: images.filter(image => !image.naturalWidth).length,
    requests: frame.contentWindow.performance.getEntriesByType("resource").length,
    level: new Set([...page.querySelectorAll(".panel")].map(panel => panel.offsetTop)).size == 1,
  });
}
</script><iframe onload="measure(this)" style="width: %dpx; height: 800px; border: 0" srcdoc="%s"></iframe>"""


@pytest.mark.parametrize("width", [1280, 360])
@pytest.mark.parametrize("make", [review, lambda: stated("A" * 60, "a long name " * 5)], ids=["review", "long names"])
def test_the_page_fits_and_asks_for_nothing(tmp_path, make, width):
    frame = tmp_path / "frame.html"
    frame.write_text(FRAME % (width, html.escape(draw(make(), ["html"])["report.html"].decode())), encoding="utf-8")
    browser = shutil.which("chromium") or "chromium-browser"
    quiet = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [browser, "--headless", "--no-sandbox", *quiet, f"--user-data-dir={tmp_path}/profile", "--dump-dom"]
    dom = subprocess.run([*command, frame.as_uri()], capture_output=True, text=True, check=True, timeout=120).stdout
    found = json.loads(re.search(r'<pre id="found">(.*?)</pre>', dom)[1])
    assert found.pop("images") > 2
    assert found == {"overflow": 0, "scrolling": 0, "broken": 0, "requests": 0, "level": width > 760}
