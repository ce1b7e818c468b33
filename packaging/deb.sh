#!/bin/sh
# deb.sh VERSION: builds a Debian package from assay-VERSION.tar.gz, and leaves it beside that.
set -eu
version=$1 here=$PWD
unset MAKEFLAGS MFLAGS MAKELEVEL

command -v dpkg-buildpackage >/dev/null || {
    echo 'deb.sh: dpkg-buildpackage was not found; install build-essential and debhelper' >&2
    exit 1
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -x -z -f "assay-$version.tar.gz" -C "$work"
cd "$work/assay-$version"
cp -R packaging/debian .
cat >debian/changelog <<END
assay ($version) unstable; urgency=medium

  * Package of assay $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R)
END
dpkg-buildpackage --build=binary --no-sign
mv ../assay_*.deb "$here"
