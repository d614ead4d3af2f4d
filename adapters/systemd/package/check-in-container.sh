#!/bin/sh
# Boots a throwaway Debian under its own systemd, without a network, and runs
# check.sh in it on the given .deb.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
image=${XDG_CACHE_HOME:-$HOME/.cache}/orderd/debian

if [ ! -x "$image/usr/bin/redis-server" ]; then
	mkdir -p "$image"
	debootstrap --variant=minbase --include=systemd,systemd-sysv,dbus,redis-server,sqlite3,procps,curl bookworm "$image"
fi

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
cp -a "$image/." "$root"
cp "$1" "$root/opt/orderd.deb"
cp "$here/check.sh" "$root/opt/"
cat >"$root/etc/systemd/system/check.service" <<UNIT
[Unit]
After=multi-user.target
Requires=multi-user.target
SuccessAction=poweroff
FailureAction=poweroff
[Service]
Type=oneshot
ExecStart=/opt/check.sh /opt/orderd.deb
StandardOutput=file:/opt/check.log
UNIT

timeout 900 systemd-nspawn --quiet --register=no --keep-unit --private-network --console=passive \
	--directory "$root" --boot systemd.unit=check.service
cat "$root/opt/check.log"
tail -n 1 "$root/opt/check.log" | grep -qx 'all checks passed'
