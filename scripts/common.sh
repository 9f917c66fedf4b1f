# Sourced by the other scripts. Leaves the shell at the top of the checkout.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

# usage SCRIPT: prints the comment at its top, and ends.
usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$1" >&2
  exit 2
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    say "That needs root, and there is no sudo. Do it as root, and then try again."
    exit 1
  fi
}

# need_packages NAME...: names the Debian packages that are missing, and installs them.
need_packages() {
  if ! has dpkg-query; then
    say "This is not Debian, so nothing is installed. The build needs the equivalents of: $*"
    return
  fi
  local name missing=()
  for name in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  say "Installing the missing packages: ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# from_conda PACKAGE: installs it from conda-forge into the user's cache, once, and prints the prefix.
from_conda() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/consul-sync/$1 tool
  if [[ ! -e $prefix/.complete ]]; then
    tool=$(command -v micromamba || command -v conda) || return
    say "Installing $1 from conda-forge into $prefix"
    rm -rf "$prefix"
    "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$1" >&2 || return
    touch "$prefix/.complete"
  fi
  printf '%s\n' "$prefix"
}

# install_as_usr ROOT: installs what is built into ROOT/usr, whatever prefix the build has. Nothing in it is tied to one.
install_as_usr() {
  local prefix
  prefix=$(meson introspect build --buildoptions |
    python3 -c 'import json, sys; print(next(o["value"] for o in json.load(sys.stdin) if o["name"] == "prefix"))')
  meson install -C build --quiet --no-rebuild --strip --destdir "$1.staging"
  mkdir -p "$1"
  mv "$1.staging$prefix" "$1/usr"
  rm -r "$1.staging"
}

# unpack_packages NAME PACKAGE...: unpacks Debian packages into the user's cache, once, and puts them on PATH.
# Installing the package of a server would start it.
unpack_packages() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/consul-sync/$1 package
  has dpkg-deb || return
  if [[ ! -e $prefix/.complete ]]; then
    say "Unpacking Debian's $1 into $prefix"
    mkdir -p "$prefix"
    as_root apt-get update -qq >&2
    (cd "$prefix" && apt-get download -qq "${@:2}") >&2 || return
    for package in "$prefix"/*.deb; do dpkg-deb --extract "$package" "$prefix" && rm "$package" || return; done
    touch "$prefix/.complete"
  fi
  export PATH=$prefix/usr/sbin:$prefix/usr/bin:$prefix/bin:$PATH
}

# find_engines: puts Docker, Podman, Compose and Traefik on PATH, if this user can give them a private network.
find_engines() {
  has dpkg-deb && unshare --net true 2>/dev/null || return
  need_packages iptables podman runc
  unpack_packages docker busybox-static containerd docker.io tini
  CONSUL_SYNC_PODMAN_5=$(from_conda podman) && export CONSUL_SYNC_PODMAN_5
  find_program docker-compose && find_program traefik
}

# find_operator_tools: puts on PATH what the tests of the completions, the alert rules and the guide run.
find_operator_tools() {
  need_packages fish zsh liblua5.3-0 libopentracing-c-wrapper0
  has promtool || unpack_packages prometheus prometheus || return
  has haproxy || unpack_packages haproxy haproxy
}

# find_program NAME: succeeds if it is on PATH, or can be put there from conda-forge.
find_program() {
  local prefix
  has "$1" && return
  prefix=$(from_conda "$1") && export PATH=$PATH:$prefix/bin
}
