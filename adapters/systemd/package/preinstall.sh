#!/bin/sh
set -e

getent group orderd >/dev/null || groupadd --system orderd
getent passwd orderd >/dev/null ||
	useradd --system --gid orderd --home-dir /var/lib/orderd --no-create-home --shell /usr/sbin/nologin orderd
