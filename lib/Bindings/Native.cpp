//===- Native.cpp - The module quant_ops._native --------------------------===//
//
// This is the only file with exceptions. The package's Python source is the
// public side of it, and deals with names and NumPy's types.
//
//===----------------------------------------------------------------------===//

#include "Bindings/Model.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <deque>

using namespace mlir;
using namespace mlir::quant_ops;
namespace nb = nanobind;

namespace {
/// Becomes `quant_ops.Error`.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Keeps the memory of a Python array where it is.
class Buffer {
public:
  Buffer(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_C_CONTIGUOUS | flags) != 0)
      throw nb::python_error();
  }
  Buffer(const Buffer &) = delete;
  ~Buffer() { PyBuffer_Release(&view); }

  Array getArray(DType dtype) const {
    if (view.itemsize != dtype.size)
      throw nb::type_error("the array's elements have the wrong size");
    SmallVector<int64_t> shape(view.shape, view.shape + view.ndim);
    return Array(dtype, shape, static_cast<char *>(view.buf));
  }

private:
  Py_buffer view;
};
} // namespace

/// Names and messages come from files, and may hold any bytes.
static nb::object toText(StringRef bytes) {
  return nb::steal(
      PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "backslashreplace"));
}

static StringRef toStringRef(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

static void check(llvm::Error error) {
  if (error)
    throw Failure(nb::str(toText(llvm::toString(std::move(error)))).c_str());
}

template <typename Function>
static auto withoutGil(Function function) {
  nb::gil_scoped_release release;
  return function();
}

static DType getDType(const Port &port) {
  return *DType::get(port.type.getElementType(), port.isUnsigned);
}

/// What NumPy or ml_dtypes calls the elements.
static std::string getElementName(const Port &port) {
  Type type = port.type.getElementType();
  DType dtype = getDType(port);
  if (dtype.kind == 'b' || dtype.kind == 'f' || type.isIndex())
    return dtype.str();
  if (isa<FloatType>(type))
    return getMlDtypesName(type);
  return (dtype.kind == 'u' ? "uint" : "int") +
         std::to_string(type.getIntOrFloatBitWidth());
}

static nb::tuple describe(const Port &port, ArrayRef<std::string> sizeNames) {
  nb::list shape;
  for (auto [axis, size] : llvm::enumerate(port.type.getShape())) {
    if (ShapedType::isStatic(size))
      shape.append(size);
    else if (axis < sizeNames.size() && !sizeNames[axis].empty())
      shape.append(toText(sizeNames[axis]));
    else
      shape.append(nb::none());
  }
  return nb::make_tuple(toText(port.name), shape, toText(getDType(port).str()),
                        toText(getElementName(port)));
}

/// Returns the ports of the inputs, and those of the outputs.
static nb::tuple describePorts(const Model &model) {
  nb::list inputs, outputs;
  for (auto [number, port] : llvm::enumerate(model.getSignature().inputs))
    inputs.append(describe(port, model.getSizeNames(number)));
  for (const Port &port : model.getSignature().results)
    outputs.append(describe(port, {}));
  return nb::make_tuple(inputs, outputs);
}

/// Hands the memory of `result` over to NumPy.
static nb::object toNumPy(Array result) {
  using Code = nb::dlpack::dtype_code;
  auto owned = std::make_unique<Array>(std::move(result));
  nb::capsule owner(owned.get(), [](void *array) noexcept {
    delete static_cast<Array *>(array);
  });
  const Array &array = *owned.release();
  DType dtype = array.getDType();
  Code code = dtype.kind == 'b'   ? Code::Bool
              : dtype.kind == 'f' ? Code::Float
              : dtype.kind == 'u' ? Code::UInt
                                  : Code::Int;
  auto shape = llvm::to_vector_of<size_t>(array.getShape());
  return nb::ndarray<nb::numpy>(array.getBytes().data(), shape.size(),
                                shape.data(), owner, /*strides=*/nullptr,
                                {static_cast<uint8_t>(code),
                                 static_cast<uint8_t>(dtype.size * 8), 1})
      .cast();
}

/// `outputs` has an array or None for each result, and so has what it returns.
static nb::list run(Model &model, const nb::list &inputs,
                    const nb::list &outputs) {
  const Signature &signature = model.getSignature();
  std::deque<Buffer> buffers;
  std::vector<Array> arguments;
  for (auto [number, port] : llvm::enumerate(signature.inputs))
    arguments.push_back(
        buffers.emplace_back(inputs[number], 0).getArray(getDType(port)));
  std::vector<std::optional<Array>> results(signature.results.size());
  for (auto [number, port] : llvm::enumerate(signature.results))
    if (!outputs[number].is_none())
      results[number] = buffers.emplace_back(outputs[number], PyBUF_WRITABLE)
                            .getArray(getDType(port));

  check(withoutGil([&] { return model.run(arguments, results); }));
  nb::list made;
  for (auto [number, result] : llvm::enumerate(results))
    made.append(outputs[number].is_none() ? toNumPy(std::move(*result))
                                          : nb::none());
  return made;
}

/// Returns the model and the warnings.
static nb::tuple openModel(const nb::bytes &path, unsigned threads,
                           const nb::bytes &cache) {
  StringRef file = toStringRef(path), folder = toStringRef(cache);
  std::string warnings;
  std::unique_ptr<Model> model;
  check(withoutGil([&] {
    return Model::open(file, threads, folder, warnings).moveInto(model);
  }));
  return nb::make_tuple(
      nb::cast(model.release(), nb::rv_policy::take_ownership),
      toText(warnings));
}

/// Returns the new text and the warnings.
static nb::tuple optimizeText(const nb::bytes &text,
                              const nb::bytes &pipeline) {
  StringRef source = toStringRef(text), passes = toStringRef(pipeline);
  std::string result, warnings;
  check(withoutGil(
      [&] { return optimize(source, passes, warnings).moveInto(result); }));
  return nb::make_tuple(toText(result), toText(warnings));
}

NB_MODULE(_native, module) {
  // A session may live until the interpreter ends.
  nb::set_leak_warnings(false);
  nb::exception<Failure> error(module, "Error");
  error.attr("__module__") = "quant_ops";
  error.attr("__doc__") =
      "A file, an array or a pipeline was refused, or a run failed.";
  nb::class_<Model>(module, "Model")
      .def("describe_ports", describePorts)
      .def("run", run);
  module.def("open_model", openModel);
  module.def("optimize", optimizeText);
}
