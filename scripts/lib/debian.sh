# shellcheck shell=bash
# Debian's own archive, on any system that has apt and debootstrap. Sourced after common.sh.

# With lists of its own, so that the machine's package settings stay as they are. To this apt,
# no package is installed.
with_debian_lists() {
  local state=${cache:?}/debian
  "$1" -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$state/lists" \
    -o Dir::State::status=/dev/null -o Dir::Cache="$state" -o Debug::NoLocking=1 \
    -o APT::Sandbox::User="$(id -un)" "${@:2}"
}
debian_apt() { with_debian_lists apt-get -qq "$@"; }
debian_cache() { with_debian_lists apt-cache "$@"; }

# Usage: update_debian_lists TYPE:SUITE..., as in deb:bookworm deb-src:trixie-security.
update_debian_lists() {
  local mirror suite signed='[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'
  mirror=$(sed -n 's/^DEF_MIRROR="\(.*\)"$/\1/p' /usr/sbin/debootstrap)
  mkdir -p "$cache"/debian/{lists,archives}/partial
  for suite in "$@"; do
    case $suite in
      *-security) echo "${suite%:*} $signed $mirror-security ${suite#*:} main" ;;
      *) echo "${suite%:*} $signed $mirror ${suite#*:} main" ;;
    esac
  done >"$cache/debian/sources.list"
  debian_apt update >&2
}
