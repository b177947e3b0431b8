#!/usr/bin/env bash
# Installs what is missing: system packages on Debian or Ubuntu, then .venv at the locked versions.
#   setup.sh              enough to run pickframe, with the extra sdl for the demo's window
#   setup.sh test|bench   that, every extra, and the dependency group of this name
#   setup.sh platforms    as test, and the servers, browsers and libraries that `make test-platforms` needs
#   setup.sh uv           only .venv with uv in it
set -euo pipefail
cd "$(dirname "$0")/.."

group=${1:-}
python=${PYTHON:-python3}

fail() {
    echo "setup: $*" >&2
    exit 1
}

apt_install() {
    # On other systems the drivers are the user's to install; pickframe says so if it finds no adapter.
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "sudo is missing. As root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing system packages: ${missing[*]}"
    # One dead third-party source fails the update, though the lists we need have arrived.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

if [[ ! -x .venv/bin/uv ]] || ! .venv/bin/python -c '' 2>/dev/null; then
    command -v "$python" >/dev/null || apt_install "${python##*/}"
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "pickframe needs Python 3.11 or newer. Name one, as in: make demo PYTHON=python3.11"
    "$python" -c 'import ensurepip' 2>/dev/null || apt_install "${python##*/}-venv" ca-certificates
    "$python" -m venv --clear .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock uv
fi
[[ $group != uv ]] || exit 0

packages=(libvulkan1 mesa-vulkan-drivers libegl1 libgl1 libgl1-mesa-dri)
# What SDL loads on X11. Without libxi6 it would take fingers for a mouse.
packages+=(libxcursor1 libxext6 libxi6 libxrandr2)
if [[ $group == platforms ]]; then
    group=test
    packages+=(git xserver-xorg-core xserver-xorg-video-dummy weston)
    # What Qt loads to run on X11.
    packages+=(libx11-xcb1 libxkbcommon-x11-0)
    packages+=(libxcb-{cursor0,icccm4,image0,keysyms1,randr0,render-util0,shape0,xfixes0,xkb1})
    # The other second opinions, SwiftShader, Tint and the validation layer, come with Debian's chromium.
    # Ubuntu has Firefox only as a snap, as it has Chromium.
    grep -qis ubuntu /etc/os-release || packages+=(firefox-esr)
fi
case $group in
test)
    packages+=(xvfb xdotool)
    # Fonts for the scripts that the default font lacks: Arabic and Hebrew, Devanagari, Thai, and CJK.
    # tests/support/fonts.conf hides all others from the tests.
    packages+=(fonts-dejavu-core fonts-lohit-deva fonts-tlwg-loma-otf fonts-wqy-microhei)
    # What importing Qt loads.
    packages+=(libdbus-1-3 libfontconfig1 libglib2.0-0 libxkbcommon0)
    ;;
bench) packages+=(libfontconfig1) ;; # vispy loads it
esac
# Ubuntu has Chromium only as a snap, which cannot be installed in a container or read the tests' files.
# There the tests and the benchmark use a Chrome and chromedriver on PATH, and say so if they find none.
[[ -z $group ]] || grep -qis ubuntu /etc/os-release || packages+=(chromium chromium-driver)
apt_install "${packages[@]}"

# The stamp keeps later runs quick and off the network.
stamp=.venv/installed${group:+-$group}
wanted=$(cksum pyproject.toml requirements.lock scripts/setup.sh)
if [[ ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
    echo "Installing Python packages into .venv"
    .venv/bin/uv pip install --quiet --python .venv/bin/python --constraint requirements.lock \
        --editable '.[sdl]' ${group:+--group "$group" --requirements pyproject.toml --all-extras}
    echo "$wanted" >"$stamp"
fi
