# shellcheck shell=bash
# Sourced by the other scripts. Each `need_*` installs what is missing, or stops and says what to install.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
export ARCHIVEBOX_AGENT_CACHE=${ARCHIVEBOX_AGENT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/archivebox-agent}
cache=$ARCHIVEBOX_AGENT_CACHE
mkdir -p "$cache"

step() { echo "==> $*" >&2; }
fail() { echo "error: $*" >&2; exit 1; }

# Shows a command's output only when it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# need_conda NAME PACKAGE...: one environment in the cache, put first on PATH.
need_conda() {
  local prefix=$cache/tools/$1
  shift
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    command -v micromamba >/dev/null ||
      fail "micromamba is needed to install $*. Get it from https://mamba.readthedocs.io and run this again."
    step "Installing $* from conda-forge into $prefix"
    rm -rf "$prefix"
    quietly micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@" ||
      fail "conda-forge could not supply $* for this machine."
    echo "$*" >"$prefix/.packages"
  fi
  export PATH=$prefix/bin:$PATH
}

# need_system PROGRAM=PACKAGE...: Debian packages, for the programs that are missing.
need_system() {
  local pair missing=()
  for pair; do command -v "${pair%=*}" >/dev/null || missing+=("${pair#*=}"); done
  [ ${#missing[@]} -gt 0 ] || return 0
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    fail "Installing ${missing[*]} takes root and apt-get. Install them with your package manager and run this again."
  fi
  step "Installing ${missing[*]} with apt-get"
  quietly apt-get update || fail "apt-get update failed."
  quietly env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}" ||
    fail "apt-get could not install ${missing[*]}."
}

need_node() {
  need_conda node nodejs=24
  if ! cmp -s package-lock.json node_modules/.installed-lock; then
    step "Installing npm packages"
    quietly npm ci --ignore-scripts || fail "npm ci failed."
    cp package-lock.json node_modules/.installed-lock
  fi
}

need_helm() { need_conda clients kubernetes-client=1.34 kubernetes-helm; }
need_control_plane() { need_conda control-plane kubernetes-server=1.34 etcd; }
need_browser() { need_system chromium=chromium; }

# conda-forge's Prometheus has none. Debian's is unpacked and not installed, which would start a server.
need_promtool() {
  local folder=$cache/tools/promtool
  export PATH=$PATH:$folder/usr/bin
  command -v promtool >/dev/null && return
  step "Unpacking promtool into $folder"
  mkdir -p "$folder"
  [ "$(id -u)" != 0 ] || quietly apt-get update || true
  (cd "$folder" && quietly apt-get download prometheus && dpkg --extract prometheus_*.deb . && rm prometheus_*.deb)
  command -v promtool >/dev/null || fail "promtool is needed. Install it from Prometheus and run this again."
}

# Chooses how testbed/cluster.ts gets its cluster: k3s where a Docker engine answers, else onenode.
need_cluster() {
  if docker info >/dev/null 2>&1; then
    need_helm
    export TESTBED_DRIVER=k3s
  else
    need_onenode
  fi
}

need_onenode() {
  need_helm
  [ "$(uname -s)" = Linux ] && [ "$(id -u)" = 0 ] ||
    fail "A cluster needs a running Docker engine, or root on Debian or Ubuntu. Start Docker, or run this as root."
  export TESTBED_DRIVER=onenode
  need_control_plane
  need_conda kubelet kubernetes-node=1.34 coredns runc
  need_system containerd=containerd /usr/lib/cni/bridge=containernetworking-plugins iptables=iptables \
    conntrack=conntrack ip=iproute2 busybox=busybox-static buildah=buildah mmdebstrap=mmdebstrap \
    socat=socat slirp4netns=slirp4netns pgrep=procps openssl=openssl
  export CONTAINERS_STORAGE_CONF=$cache/storage.conf
  cat >"$CONTAINERS_STORAGE_CONF" <<TOML
[storage]
driver = "overlay"
graphroot = "$cache/images"
runroot = "$cache/images-run"
# Or a mount would stay behind, and the cache could not be deleted.
options.overlay.skip_mount_home = "true"
TOML
}
