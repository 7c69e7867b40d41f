"""Fetch the uv that uv.lock pins into .tools/. It needs no pip, which Debian's Python comes without."""

import hashlib
import io
import platform
import sys
import tomllib
import zipfile
from pathlib import Path
from urllib.request import urlopen

TARGET = Path(".tools/uv")
# The musl build is static, so it runs on any Linux.
SYSTEMS = {"linux": "musllinux", "darwin": "macosx"}
OTHERWISE = "Or install uv yourself and run: make UV=uv"


def locked_wheel() -> dict[str, str]:
    packages = tomllib.loads(Path("uv.lock").read_text(encoding="utf-8"))["package"]
    for wheel in next(package for package in packages if package["name"] == "uv")["wheels"]:
        if SYSTEMS.get(sys.platform, sys.platform) in wheel["url"] and f"_{platform.machine()}." in wheel["url"]:
            return wheel
    sys.exit(f"uv.lock has no uv for {sys.platform} on {platform.machine()}. Use Linux or macOS. {OTHERWISE}")


def main() -> None:
    wheel = locked_wheel()
    try:
        with urlopen(wheel["url"], timeout=120) as response:
            content = response.read()
    except OSError as error:
        sys.exit(f"{wheel['url']} cannot be fetched: {error}. Check the network. {OTHERWISE}")
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != wheel["hash"]:
        sys.exit(f"{wheel['url']} does not have the hash in uv.lock. Try again. {OTHERWISE}")
    archive = zipfile.ZipFile(io.BytesIO(content))
    partial = TARGET.with_suffix(".partial")
    partial.parent.mkdir(exist_ok=True)
    partial.write_bytes(archive.read(next(name for name in archive.namelist() if name.endswith("/scripts/uv"))))
    partial.chmod(0o755)
    partial.replace(TARGET)


if __name__ == "__main__":
    main()
