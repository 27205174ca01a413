import os
import platform
import shutil

import lit.formats

config.name = "quant-ops"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.binary_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.binary_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
config.substitutions.append(("%python", config.python))
config.substitutions.append(
    ("%{save}", f"{config.python} {config.test_source_root}/Runtime/Inputs/save.py")
)
config.substitutions.append(("%libdir", os.path.join(config.binary_dir, "lib")))
config.substitutions.append(
    ("%{host-opt}", f"quant-opt --load-pass-plugin={config.binary_dir}/lib/HostPlugin.so")
)
# Append the name of an entry point of that script.
config.substitutions.append(
    (
        "%{apply}",
        "--transform-preload-library=transform-library-paths="
        f"{config.test_source_root}/TransformOps/Inputs/families.mlir "
        "--transform-interpreter=entry-point",
    )
)
if config.has_onnx:
    config.available_features.add("onnx")
# TFLite Micro has wheels for few platforms, and its own requirements.
tflite_python = os.path.join(config.binary_dir, "tflite", "bin", "python")
config.substitutions.append(("%{tflite-python}", tflite_python))
if config.has_tflite and os.path.exists(tflite_python):
    config.available_features.add("tflite-micro")
if config.has_python:
    config.available_features.add("python-package")
    config.environment["PYTHONPATH"] = os.path.join(config.binary_dir, "python")
for emulator in ("qemu-system-arm", "qemu-aarch64", "qemu-arm", "qemu-i386"):
    if shutil.which(emulator):
        config.available_features.add(emulator)
if config.is_sanitized:
    config.available_features.add("sanitized")
    # MLIR's libraries are not instrumented, and do not undo what its headers poison. A report
    # aborts, so that it cannot pass for a tool's own status 1.
    config.environment["ASAN_OPTIONS"] = (
        "allow_user_poisoning=0:detect_container_overflow=0:abort_on_error=1"
    )
    config.environment["UBSAN_OPTIONS"] = "abort_on_error=1"
for core, triple in (("m4", "thumbv7em"), ("m55", "thumbv8.1m.main")):
    flags = f"--triple={triple}-none-eabihf --cpu=cortex-{core}"
    config.substitutions.append((f"%{{{core}}}", flags))
config.substitutions.append(("%{build}", config.binary_dir))
config.substitutions.append(("%{source}", config.source_dir))

# For the tests that build a project against this one.
config.environment["PATH"] += os.pathsep + os.path.dirname(config.cmake)
config.environment.update(
    CC=config.c_compiler,
    CXX=config.cxx_compiler,
    CMAKE_GENERATOR=config.generator,
    MLIR_DIR=config.mlir_dir,
)
if os.environ.get("QUANT_OPS_SLOW_TESTS"):
    config.available_features.add("slow")
if platform.machine() == "x86_64":
    config.available_features.add("x86-host")
