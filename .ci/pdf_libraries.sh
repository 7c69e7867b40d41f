#!/bin/sh
# Install what WeasyPrint needs from the system, if that takes no prompt. Otherwise name the command to run.
set -eu

has() { command -v "$1" >/dev/null; }
draws() { .venv/bin/python -c 'import weasyprint' >/dev/null 2>&1; }

root=sudo
[ "$(id -u)" != 0 ] || root=

if has apt-get; then
    packages="libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-dejavu-core"
    installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' $packages 2>/dev/null | sort -u | grep -c ' installed$' || true)
    [ "$installed" != 4 ] || exit 0
    install="apt-get update -qq && apt-get install -y -qq --no-install-recommends $packages"
elif has dnf; then
    packages="pango harfbuzz dejavu-sans-fonts"
    ! rpm -q $packages >/dev/null || exit 0
    install="dnf install -y $packages"
elif draws; then
    exit 0
elif has brew; then
    install="brew install pango font-dejavu"
    root=
else
    echo "The PDF needs Pango, HarfBuzz with its subset library, and the DejaVu fonts. Install them first." >&2
    exit 1
fi

if [ -z "$root" ] || sudo -n true 2>/dev/null; then
    ${root:+sudo -n} env DEBIAN_FRONTEND=noninteractive sh -c "$install" </dev/null && exit 0
fi
echo "The PDF needs system libraries and fonts. To install them, run:" >&2
echo "    ${root:+sudo }sh -c '$install'" >&2
draws  # carry on if the essential ones are there
