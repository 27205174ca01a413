#!/usr/bin/env bash
# downstream.sh package BUILD | git SOURCE
# Builds Inputs/compiler outside the checkout, and prints what its programs make of the inputs.
set -euo pipefail
inputs=$(cd "$(dirname "$0")" && pwd)
example=$inputs/../../Examples/grouped_conv.mlir
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$inputs/compiler" "$work/source"

if [[ $1 == package ]]; then
  cpack --config "$2/CPackConfig.cmake" -B "$work" >&2
  mkdir "$work/prefix"
  tar -xf "$work"/quant-ops-*.tar.gz -C "$work/prefix" --strip-components=1
  if grep -rlF "$2" "$work"/prefix/lib*/cmake; then exit 1; fi
  if readelf -d "$work"/prefix/bin/* | grep -F "$2"; then exit 1; fi
  PATH=$work/prefix/bin:$PATH
  flag=-DCMAKE_PREFIX_PATH=$work/prefix
else
  git init -q -b main "$work/repository"
  cp -r "$2"/{CMakeLists.txt,include,lib,tools} "$work/repository"
  git -C "$work/repository" add .
  git -C "$work/repository" -c user.name=test -c user.email=test@example.com commit -qm test
  flag=-DQUANT_OPS_URL=file://$work/repository
fi
cmake -S "$work/source" -B "$work/build" "$flag" >&2
cmake --build "$work/build" --parallel 2 --target compiler c-api Plugin >&2

"$work/build/compiler" "$example" | tee "$work/linalg.mlir"
quant-run "$work/linalg.mlir"
"$work/build/c-api" 2>&1
plugin=--load-dialect-plugin=$work/build/libPlugin.so
quant-opt "$plugin" "$inputs/vendor.mlir" --quant-ops-to-linalg-pipeline
if [[ $1 == package ]]; then
  mlir-opt --load-dialect-plugin="$(echo "$work"/prefix/lib*/QuantOpsPlugin.so)" "$plugin" \
    "$inputs/vendor.mlir" --pass-pipeline='builtin.module(quant-ops-to-linalg-pipeline)'
  quant-opt "$plugin" "$inputs/vendor.mlir" --convert-quant-ops-to-quant
  ls "$work"/prefix/{bin,include/quant-ops/Dialect}
fi
