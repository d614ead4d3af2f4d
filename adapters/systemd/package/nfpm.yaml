# The .deb and .rpm. `make dist` sets VERSION and ARCH, and makes dist/parts.
name: orderd
arch: ${ARCH}
version: ${VERSION}
maintainer: orderd maintainers
section: database
description: |
  Order lifecycle daemon for flash sales
  Holds stock without overselling, closes unpaid orders on their deadline,
  and records every change as an event.

overrides:
  deb:
    depends: ["redis-server (>= 5:7.0) | valkey-server", passwd]
  rpm:
    depends: ["(redis >= 7.0 or valkey)", shadow-utils]

contents:
  - {src: "dist/orderd-linux-${ARCH}", dst: /usr/bin/orderd, expand: true, file_info: {mode: 0755}}
  - {src: adapters/systemd/orderd.service, dst: /usr/lib/systemd/system/orderd.service, file_info: {mode: 0644}}
  # It may come to hold secrets, so the group that reads the views cannot read it.
  - {src: dist/parts/config.yaml, dst: /etc/orderd/config.yaml, type: config|noreplace, file_info: {mode: 0600, owner: orderd}}
  - {src: adapters/metrics/alerts.yaml, dst: /usr/share/orderd/alerts.yaml}
  - {src: dist/parts/orderd.bash, dst: /usr/share/bash-completion/completions/orderd}
  - {src: dist/parts/orderd.zsh, dst: /usr/share/zsh/vendor-completions/_orderd, packager: deb}
  - {src: dist/parts/orderd.zsh, dst: /usr/share/zsh/site-functions/_orderd, packager: rpm}
  - {src: dist/parts/orderd.fish, dst: /usr/share/fish/vendor_completions.d/orderd.fish}
  - {src: README.md, dst: /usr/share/doc/orderd/README.md}
  - {src: docs/*, dst: /usr/share/doc/orderd/docs/}

scripts:
  preinstall: adapters/systemd/package/preinstall.sh
  postinstall: adapters/systemd/package/postinstall.sh
  preremove: adapters/systemd/package/preremove.sh
