//===- Run.cpp - One run of an executable ---------------------------------===//

#include "Runtime/Run.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

//===----------------------------------------------------------------------===//
// What compiled code calls
//===----------------------------------------------------------------------===//

void Executable::Run::fail(Run *self, const char *message) {
  std::scoped_lock lock(self->failureMutex);
  if (!self->failure)
    self->failure = message;
}

void *Executable::Run::allocate(Run *self, size_t size) {
  self->executable.statistics.heapBytes += static_cast<int64_t>(size);
  void *pointer = self->executable.heap.allocate(size);
  if (!pointer)
    fail(self, describeFailedAllocation(size).c_str());
  return pointer;
}

void Executable::Run::release(Run *self, void *pointer) {
  self->executable.heap.release(pointer);
}

void *Executable::Run::place(Run *self, size_t number, size_t size) {
  self->executable.statistics.heapBytes += static_cast<int64_t>(size);
  void *pointer = self->findPlace(number, size);
  if (!pointer)
    fail(self, describeFailedAllocation(size).c_str());
  return pointer;
}

void Executable::Run::tick(Run *self, size_t layer) {
  using Clock = std::chrono::steady_clock;
  Statistics &statistics = self->executable.statistics;
  std::chrono::duration<double, std::milli> time =
      Clock::now() - self->layerStart;
  if (self->currentLayer < statistics.layers.size())
    statistics.layerMilliseconds[self->currentLayer] += time.count();
  self->currentLayer = layer;
  self->layerStart = Clock::now();
}

//===----------------------------------------------------------------------===//
// Before the call
//===----------------------------------------------------------------------===//

Executable::Run::Run(Executable &executable, ArrayRef<const Array *> inputs,
                     MutableArrayRef<std::optional<Array>> arrays)
    : executable(executable), inputs(inputs), arrays(arrays),
      results(arrays.size()) {
  const CallingConvention &convention = executable.image.convention;
  for (auto [number, input] : convention.updates)
    results[number].updatedInput = input;
  for (const auto &[number, shape] : convention.staticResults) {
    results[number].isStatic = true;
    results[number].shape = shape;
  }
  Statistics &statistics = executable.statistics;
  statistics.heapBytes = 0;
  statistics.layerMilliseconds.assign(statistics.layers.size(), 0);
}

DType Executable::Run::getDType(unsigned number) const {
  const Port &port = executable.signature.results[number];
  return *DType::get(port.type.getElementType(), port.isUnsigned);
}

std::string Executable::Run::describeResult(unsigned number) const {
  return describePort("result", number, executable.signature.results[number]);
}

static bool overlap(ArrayRef<char> a, ArrayRef<char> b) {
  std::less<> less;
  return less(std::max(a.begin(), b.begin(), less),
              std::min(a.end(), b.end(), less));
}

/// Whether the array for a result is that input, and may be.
bool Executable::Run::isUpdate(unsigned number, unsigned input) const {
  const Array &array = *arrays[number];
  return results[number].updatedInput == input &&
         array.getBytes().data() == inputs[input]->getBytes().data() &&
         array.getShape() == inputs[input]->getShape();
}

Error Executable::Run::checkShape(unsigned number) const {
  const Result &result = results[number];
  if (!arrays[number] || arrays[number]->getShape() == ArrayRef(result.shape))
    return Error::success();
  std::string message =
      llvm::formatv("{0} is {1}, but the array that is given for it is {2}",
                    describeResult(number),
                    Array(getDType(number), result.shape, nullptr).describe(),
                    arrays[number]->describe());
  if (std::optional<unsigned> input = result.updatedInput;
      input && isUpdate(number, *input))
    message +=
        ": the cache in " +
        describePort("argument", *input, executable.signature.inputs[*input]) +
        " is full";
  return createStringError(message);
}

Error Executable::Run::prepare() {
  auto read = llvm::map_to_vector(inputs, std::mem_fn(&Array::getBytes));
  SmallVector<ArrayRef<char>> written(arrays.size());
  for (auto [number, array, result] : llvm::enumerate(arrays, results)) {
    if (!array)
      continue;
    if (result.isStatic)
      if (Error error = checkShape(number))
        return error;
    written[number] = array->getBytes();
    for (unsigned earlier : llvm::seq<unsigned>(number))
      if (overlap(written[earlier], written[number]))
        return createStringError("the arrays for " + describeResult(earlier) +
                                 " and " + describeResult(number) + " overlap");
    result.isDirect = true;
    for (auto [input, bytes] : llvm::enumerate(read))
      if (overlap(bytes, written[number]) && !isUpdate(number, input))
        result.isDirect = false;
  }
  return Error::success();
}

char *Executable::Run::findPlace(unsigned number, size_t size) {
  Result &result = results[number];
  if (result.isDirect && size != 0 && arrays[number]->getBytes().size() == size)
    return arrays[number]->getBytes().data();
  result.own = {allocateBuffer(size, executable.guard), {executable.guard}};
  return result.own.get();
}

//===----------------------------------------------------------------------===//
// The call, and after it
//===----------------------------------------------------------------------===//

/// A descriptor is two pointers, an offset, the sizes and the strides.
static constexpr size_t dataField = 1, firstSizeField = 3;

static size_t getNumFields(const Port &port) {
  return firstSizeField + 2 * port.type.getRank();
}

static void appendDescriptor(SmallVectorImpl<intptr_t> &fields,
                             const char *data, ArrayRef<int64_t> shape) {
  auto address = reinterpret_cast<intptr_t>(data);
  fields.append({address, address, 0});
  llvm::append_range(fields, shape);
  llvm::append_range(fields, computeSuffixProduct(shape));
}

Error Executable::Run::call() {
  ArrayRef<Port> ports = executable.signature.results;
  SmallVector<intptr_t> arguments, returned;
  for (const Array *input : inputs)
    appendDescriptor(arguments, input->getBytes().data(), input->getShape());
  for (auto [number, port, result] : llvm::enumerate(ports, results)) {
    if (!result.isStatic) {
      returned.append(getNumFields(port), 0);
      continue;
    }
    size_t size =
        ShapedType::getNumElements(result.shape) * getDType(number).size;
    result.data = findPlace(number, size);
    if (!result.data)
      return createStringError(describeFailedAllocation(size));
    appendDescriptor(arguments, result.data, result.shape);
  }
  appendDescriptor(arguments, executable.workspace.get(),
                   executable.statistics.workspaceBytes);

  ThreadPool *pool = executable.pool.get();
  if (executable.function(arguments.data(), returned.data(),
                          pool ? ThreadPool::run : nullptr, pool, this) != 0)
    return llvm::make_error<FailedCheck>(*failure);

  ArrayRef<intptr_t> fields = returned;
  for (auto [port, result] : llvm::zip_equal(ports, results)) {
    if (result.isStatic)
      continue;
    result.data = llvm::bit_cast<char *>(fields[dataField]);
    llvm::append_range(result.shape,
                       fields.slice(firstSizeField, port.type.getRank()));
    fields = fields.drop_front(getNumFields(port));
  }
  return Error::success();
}

Error Executable::Run::deliver(unsigned number) {
  Result &result = results[number];
  std::optional<Array> &array = arrays[number];
  if (!array && result.own && result.own.get() == result.data)
    array.emplace(getDType(number), result.shape, std::move(result.own));
  if (!array)
    if (Error error =
            Array::allocate(getDType(number), result.shape, executable.guard)
                .moveInto(array))
      return error;
  MutableArrayRef<char> bytes = array->getBytes();
  if (bytes.data() != result.data)
    std::copy_n(result.data, bytes.size(), bytes.data());
  array->extendFrom(executable.signature.results[number].type.getElementType());
  return Error::success();
}

Error Executable::Run::execute() {
  if (Error error = prepare())
    return error;
  if (Error error = call())
    return error;
  for (unsigned number : llvm::seq<unsigned>(results.size()))
    if (Error error = checkShape(number))
      return error;
  for (unsigned number : llvm::seq<unsigned>(results.size()))
    if (Error error = deliver(number))
      return error;
  return Error::success();
}
