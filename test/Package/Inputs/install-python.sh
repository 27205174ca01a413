#!/usr/bin/env bash
# install-python.sh PYTHON SOURCE BUILD
set -euo pipefail
python=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

git init -q -b main repository
cp -r "$source"/{CMakeLists.txt,README.md,include,lib,pyproject.toml,tools} repository
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.com commit -qm test

# BUILD has just compiled the same sources, so its objects stand in for a second compile.
cat >reuse <<'END'
#!/usr/bin/env bash
object=$(printf '%s\n' "$@" | sed -n '/^-o$/{n;p}')
[[ -f $OBJECTS/$object ]] && exec cp "$OBJECTS/$object" "$object"
exec "$@"
END
chmod +x reuse
"$python" -m venv environment
OBJECTS=$build environment/bin/pip install --quiet "git+file://$work/repository" \
  --config-settings=cmake.define.CMAKE_CXX_COMPILER_LAUNCHER="$work/reuse" \
  --config-settings=cmake.define.QUANT_OPS_ENABLE_PCH=OFF
rm -rf repository

# It holds its own MLIR, and shows none of it to the other modules of a process.
package=$(echo environment/lib/python*/site-packages/quant_ops)
test -f "$package/py.typed"
if readelf -d "$package"/_native*.so | grep -E 'libMLIR|libLLVM'; then exit 1; fi
if llvm-nm -DC "$package"/_native*.so | grep -E 'mlir::|llvm::'; then exit 1; fi
for test in optimize session; do
  environment/bin/python "$source/test/Bindings/Inputs/$test.py"
done
