//===- Image.cpp - Machine code that any process can load -----------------===//

#include "Runtime/Image.h"

#include "Runtime/Frames.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::Error;
using llvm::Expected;
namespace json = llvm::json;

std::string quant_ops::getHostFunctionName(StringRef name) {
  return ("host." + name).str();
}

/// Makes each call of `name` go to the host, as well or instead.
static void callHost(llvm::Module &module, StringRef name, bool keepCall) {
  for (llvm::CallInst *call : getCalls(module, name)) {
    llvm::IRBuilder<> b(call);
    SmallVector<llvm::Value *> operands = {
        loadField(b, getFrame(b), FrameField::Host)};
    llvm::append_range(operands, call->args());
    auto *type = llvm::FunctionType::get(
        call->getType(),
        llvm::map_to_vector(operands, std::mem_fn(&llvm::Value::getType)),
        /*isVarArg=*/false);
    call->replaceAllUsesWith(b.CreateCall(
        module.getOrInsertFunction(getHostFunctionName(name), type), operands));
    if (!keepCall)
      call->eraseFromParent();
  }
}

static void defineRunFunction(llvm::Function *entry) {
  llvm::IRBuilder<> b = startRunFunction(*entry->getParent(), runFunctionName,
                                         /*numParameters=*/5);
  llvm::Function *run = b.GetInsertBlock()->getParent();
  createFrame(b, run->getArg(2), run->getArg(3), run->getArg(4));
  SmallVector<llvm::Value *> operands;
  for (llvm::Argument &argument : entry->args())
    operands.push_back(b.CreateLoad(
        argument.getType(), b.CreateConstGEP1_64(b.getPtrTy(), run->getArg(0),
                                                 argument.getArgNo())));
  llvm::Value *results = b.CreateCall(entry, operands);
  if (!results->getType()->isVoidTy())
    b.CreateStore(results, run->getArg(1));
  b.CreateRet(b.getInt32(0));
  // Shows the optimizer that the descriptors are only taken apart.
  entry->addFnAttr(llvm::Attribute::AlwaysInline);
}

Expected<Image> Image::compile(ModuleOp module, const CompileOptions &options) {
  Expected<CompiledModule> compiled = quant_ops::compile(module, options);
  if (!compiled)
    return compiled.takeError();
  llvm::Module &code = *compiled->module;
  defineRunFunction(std::exchange(compiled->entry, nullptr));
  launchTasks(code);
  checkAllocations(code);
  checkDivisions(code);
  callHost(code, cpu::failFunctionName, /*keepCall=*/true);
  for (StringRef name : {StringLiteral("malloc"), StringLiteral("free"),
                         placeFunctionName, tickFunctionName})
    callHost(code, name, /*keepCall=*/false);
  if (Error error = passFrames(code))
    return error;

  SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  if (Error error = emitCode(code, options.machine, stream))
    return error;
  return Image{std::string(object),
               std::move(compiled->convention),
               std::move(compiled->constants),
               std::move(compiled->layers),
               {}};
}

Error Image::ownConstants() {
  if (storage)
    return Error::success();
  size_t size = 0;
  for (const ExternalConstant &constant : constants)
    size += llvm::alignTo(constant.bytes.size(), cpu::bufferAlignment);
  storage.reset(allocateBuffer(size, GuardPages::None));
  if (!storage)
    return llvm::createStringError(describeFailedAllocation(size));
  char *next = storage.get();
  for (ExternalConstant &constant : constants) {
    llvm::copy(constant.bytes, next);
    constant.bytes = {next, constant.bytes.size()};
    next += llvm::alignTo(constant.bytes.size(), cpu::bufferAlignment);
  }
  return Error::success();
}

/// The sections are the convention as JSON and the object, and then the symbol
/// and the bytes of each constant. A profile's layers are not kept.
void Image::serialize(function_ref<void(ArrayRef<StringRef>)> write) const {
  json::Array numbers, shapes, updates;
  for (const auto &[number, shape] : convention.staticResults) {
    numbers.push_back(number);
    shapes.push_back(json::Array(shape));
  }
  for (auto [result, input] : convention.updates)
    updates.push_back(json::Array{result, input});
  std::string description;
  llvm::raw_string_ostream(description)
      << json::Value(json::Object{{"numbers", std::move(numbers)},
                                  {"shapes", std::move(shapes)},
                                  {"updates", std::move(updates)},
                                  {"workspace", convention.workspaceSize}});
  SmallVector<StringRef> sections = {description, object};
  for (const auto &[symbol, bytes] : constants)
    sections.append({symbol, StringRef(bytes.data(), bytes.size())});
  write(sections);
}

static bool parseConvention(StringRef text, CallingConvention &convention) {
  std::optional<json::Value> value = expectedToStdOptional(json::parse(text));
  if (!value)
    return false;
  std::vector<int> numbers;
  std::vector<std::vector<int64_t>> shapes, updates;
  json::Path::Root root;
  json::ObjectMapper fields(*value, root);
  if (!fields || !fields.map("numbers", numbers) ||
      !fields.map("shapes", shapes) || !fields.map("updates", updates) ||
      !fields.map("workspace", convention.workspaceSize))
    return false;
  for (auto [number, shape] : llvm::zip(numbers, shapes))
    convention.staticResults.push_back(
        {static_cast<unsigned>(number), llvm::to_vector(shape)});
  for (ArrayRef<int64_t> pair : updates)
    convention.updates.emplace_back(pair.front(), pair.back());
  return true;
}

std::optional<Image> Image::deserialize(ArrayRef<StringRef> sections,
                                        OwnedBuffer storage) {
  Image image;
  if (sections.empty() || sections.size() % 2 != 0 ||
      !parseConvention(sections[0], image.convention))
    return std::nullopt;
  image.object = sections[1];
  for (size_t i = 2; i < sections.size(); i += 2)
    image.constants.push_back(
        {sections[i].str(), {sections[i + 1].data(), sections[i + 1].size()}});
  image.storage = std::move(storage);
  return image;
}
