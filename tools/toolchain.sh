# Finds or installs the toolchain for tools/dev, from Debian or conda-forge.
# use_toolchain sets llvm_bin, python and toolchain_flags.

declare -A debian_packages=(
  [build]="cmake ninja-build ccache clang-22 lld-22 llvm-22-dev llvm-22-tools
    libmlir-22-dev mlir-22-tools libomp-22-dev libonnx-dev libprotobuf-dev
    libflatbuffers-dev flatbuffers-compiler libzstd-dev zlib1g-dev python3-numpy"
  [python]="python3-dev python3-venv"
  [test]="git libclang-rt-22-dev qemu-system-arm qemu-user"
  [lint]="clang-format-22 clang-tidy-22"
)

conda_packages=(cmake ninja ccache git python=3.11 numpy lit=22 mlir=22
  llvmdev=22 clangxx=22 clang-tools=22 compiler-rt=22 lld=22 llvm-openmp=22 zlib
  zstd)

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

can_use_apt() {
  command -v apt-get >/dev/null && { ((EUID == 0)) || sudo -n true 2>/dev/null; }
}

# LLVM 22 is in Debian 12's security suite, which a bootstrapped system does not
# list. Prints the line for it, beside the first mirror, if that is so.
missing_security_suite() {
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(CODENAME) $(REPO_URI)' | awk '
    $1 == "bookworm-security" { listed = 1 }
    $1 == "bookworm" && !mirror && sub("/debian/$", "/debian-security", $2) { mirror = $2 }
    END { if (mirror && !listed) print "deb", mirror, "bookworm-security main" }'
}

apt_install() {
  local suite apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  say "Installing with apt: $*"
  "${apt[@]}" update || say "Some package lists could not be updated"
  suite=$(missing_security_suite)
  if [[ -n $suite ]]; then
    say "Also reading, without changing apt's sources: $suite"
    mkdir -p "$build"
    { cat /etc/apt/sources.list 2>/dev/null || true; echo "$suite"; } >"$build/apt.list"
    apt+=(-o "Dir::Etc::SourceList=$build/apt.list")
    "${apt[@]}" update || say "That suite could not be read"
  fi
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null ||
    die "apt could not install them. On Debian 12, LLVM 22 is in the suite
bookworm-security, which must be among apt's sources. Or take the toolchain
from conda-forge, with QUANT_OPS_TOOLCHAIN=conda."
}

use_debian() {
  (($# == 0)) || apt_install "$@"
  llvm_bin=/usr/lib/llvm-22/bin
  toolchain_flags+=(-DQUANT_OPS_ENABLE_ONNX=ON -DQUANT_OPS_ENABLE_TFLITE=ON)
  python=/usr/bin/python3
}

use_conda() {
  local conda prefix=$build/toolchain
  if [[ ! -x $prefix/bin/mlir-tblgen ]]; then
    conda=$(find_conda) || die "micromamba, mamba or conda must be on PATH"
    say "Installing from conda-forge into build/toolchain: ${conda_packages[*]}"
    "$conda" create -y -p "$prefix" --override-channels -c conda-forge \
      "${conda_packages[@]}" >&2 || die "conda could not install them.
On Debian 12, have root run this instead:
  apt-get install $*"
  fi
  export PATH=$prefix/bin:$PATH
  llvm_bin=$prefix/bin
  python=$prefix/bin/python3
  toolchain_flags+=("-DCMAKE_PREFIX_PATH=$prefix")
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# use_toolchain GROUP..., where a group is a key of debian_packages.
use_toolchain() {
  local group package missing=() source=${QUANT_OPS_TOOLCHAIN:-}
  for group; do
    for package in ${debian_packages[$group]}; do
      is_installed "$package" || missing+=("$package")
    done
  done
  if [[ -z $source ]]; then
    if [[ -d $build/toolchain ]]; then source=conda
    elif ((${#missing[@]} == 0)) || can_use_apt; then source=apt
    elif find_conda >/dev/null; then source=conda
    else die "packages are missing, and neither apt nor conda can be used.
On Debian 12, have root run:
  apt-get install ${missing[*]}
Elsewhere, put micromamba on PATH and run this again. It takes from conda-forge:
  ${conda_packages[*]}"
    fi
  fi
  toolchain_flags=()
  case $source in
  apt) use_debian "${missing[@]}" ;;
  conda) use_conda "${missing[@]}" ;;
  *) die "QUANT_OPS_TOOLCHAIN must be apt or conda, not '$source'" ;;
  esac
  toolchain_flags+=("-DMLIR_DIR=${llvm_bin%/bin}/lib/cmake/mlir"
    "-DCMAKE_C_COMPILER=$llvm_bin/clang" "-DCMAKE_CXX_COMPILER=$llvm_bin/clang++"
    "-DPython3_EXECUTABLE=$python")
}
