#!/bin/sh
set -e

# Neither belongs to the package, so upgrades and removal leave them alone.
install -d -o orderd -g orderd -m 0750 /var/lib/orderd
if [ ! -s /etc/orderd/token ]; then
	install -o orderd -g root -m 0400 /dev/null /etc/orderd/token
	od -An -N32 -tx1 /dev/urandom | tr -d ' \n' >/etc/orderd/token
	echo "orderd's admin token is in /etc/orderd/token. Start it with: systemctl enable --now orderd"
fi

if [ -d /run/systemd/system ]; then
	systemctl daemon-reload
	systemctl try-restart orderd.service || echo "orderd did not start again; see journalctl -u orderd" >&2
fi
