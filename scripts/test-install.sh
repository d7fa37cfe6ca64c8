#!/usr/bin/env bash
# Tries one way of installing, with the manual's own commands. It needs root.
#   readme  runs the README's two commands on the committed files, in a minimal Debian
#   deb     installs the package that cpack makes of build/, in a minimal Debian
#   wheel   installs a wheel in a minimal Debian that has only the packages that the manual names
#   conda   builds from conda-forge, in a new home folder
# The last three then follow the first guide and a job of two ranks, outside the checkout.
set -euo pipefail
cd "$(dirname "$0")/.."

root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# Prints the page's blocks of that language which hold the text.
blocks() {
  awk -v fence="\`\`\`$2" -v text="${3:-}" '
    $0 == fence { inside = 1; block = ""; next }
    inside && /^```/ { inside = 0; if (text == "" || index(block, text)) printf "%s", block }
    inside { block = block $0 "\n" }' "$1"
}

main_job() {
  echo 'export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1'
  blocks docs/guides/classify.md sh
  echo 'mkdir ranks; cd ranks'
  blocks docs/guides/cluster.md sh generate
}

make_debian() {
  scripts/packages.sh install
  debootstrap --variant=minbase bookworm "$root" >/dev/null
  cp /etc/hosts "$root/etc"
  # A site's mirrors may have their own certificate authority.
  cp /etc/ssl/certs/ca-certificates.crt "$root/site.crt"
}

# Runs the script on standard input as root of that Debian.
in_debian() {
  cat >"$root/script.sh"
  # shellcheck disable=SC2016
  unshare --mount --pid --fork --mount-proc="$root/proc" sh -ec '
    mount --rbind /dev "$0/dev"
    mount --rbind /sys "$0/sys"
    exec chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
      PIP_CERT=/site.crt bash -eux /script.sh' "$root" </dev/null
}

case ${1:-} in
  readme)
    make_debian
    git archive --prefix=halognn/ HEAD | tar -C "$root" -x
    { echo 'cd /halognn' && blocks README.md sh; } | in_debian
    ;;
  deb)
    scripts/build.sh
    scripts/packages.sh package
    cpack --config build/CPackConfig.cmake -G DEB -B build/packages
    make_debian
    cp build/packages/*.deb "$root"
    { echo 'apt-get install -qq --no-install-recommends /*.deb >/dev/null' && main_job; } | in_debian
    ;;
  wheel)
    scripts/test-python.sh -k readme
    make_debian
    "$(scripts/python-env.sh)/bin/pip" download --quiet --dest "$root/wheels" build/wheel/*.whl
    blocks README.md python >"$root/example.py"
    {
      blocks docs/installing.md sh libmetis | sed 's/^apt install/apt-get install -qq --no-install-recommends python3-venv/'
      echo 'python3 -m venv /venv; . /venv/bin/activate'
      echo 'pip install --quiet --no-index --find-links /wheels halognn; python /example.py'
      main_job
    } | in_debian
    ;;
  conda)
    git archive --prefix=halognn/ HEAD | tar -C "$root" -x
    blocks docs/installing.md sh micromamba | env -C "$root/halognn" HOME="$root" bash -eux
    rm -rf "$root/halognn"
    main_job >"$root/script.sh"
    env -C "$root" HOME="$root" micromamba run -p "$root/halognn-env" bash -eux script.sh
    ;;
  *)
    echo "Usage: $0 readme|deb|wheel|conda" >&2
    exit 2
    ;;
esac
