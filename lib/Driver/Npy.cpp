//===- Npy.cpp - The .npy file format -------------------------------------===//

#include "Driver/Npy.h"
#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

static constexpr StringLiteral magic = "\x93NUMPY";

namespace {
struct Header {
  std::optional<StringRef> descr;
  std::optional<bool> fortranOrder;
  std::optional<SmallVector<int64_t>> shape;
};

/// Reads the header, which is a Python dictionary with three known keys.
class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  std::optional<Header> parse() {
    Header header;
    if (!consume("{"))
      return std::nullopt;
    while (!consume("}"))
      if (!parseEntry(header) || !consumeSeparator("}"))
        return std::nullopt;
    if (!rest.ltrim().empty())
      return std::nullopt;
    return header;
  }

private:
  bool consume(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  bool consumeSeparator(StringRef close) {
    return consume(",") || rest.starts_with(close);
  }

  std::optional<StringRef> parseString() {
    for (StringRef quote : {"'", "\""}) {
      if (!consume(quote))
        continue;
      auto [text, after] = rest.split(quote);
      rest = after;
      return text;
    }
    return std::nullopt;
  }

  std::optional<SmallVector<int64_t>> parseShape() {
    SmallVector<int64_t> shape;
    if (!consume("("))
      return std::nullopt;
    while (!consume(")")) {
      int64_t size = 0;
      if (rest.consumeInteger(10, size) || size < 0)
        return std::nullopt;
      shape.push_back(size);
      // Python 2 wrote long integers with a suffix.
      consume("L");
      if (!consumeSeparator(")"))
        return std::nullopt;
    }
    return shape;
  }

  bool parseEntry(Header &header) {
    std::optional<StringRef> key = parseString();
    if (!key || !consume(":"))
      return false;
    if (key == "descr")
      return (header.descr = parseString()).has_value();
    if (key == "shape")
      return (header.shape = parseShape()).has_value();
    header.fortranOrder = consume("True");
    return key == "fortran_order" && (*header.fortranOrder || consume("False"));
  }

  StringRef rest;
};
} // namespace

/// Removes the preamble and the header's text from `content`.
static Expected<StringRef> takeHeader(StringRef &content) {
  if (content.empty())
    return createStringError("the file is empty");
  if (content.starts_with("PK"))
    return createStringError(
        "this is an .npz archive; save one array with np.save");
  if (!content.consume_front(magic) && !magic.starts_with(content))
    return createStringError(
        "this is not a .npy file; save the array with np.save");
  if (content.size() < 6)
    return createStringError("the file is cut off in its header");
  unsigned version = uint8_t(content[0]), minor = uint8_t(content[1]);
  if (version < 1 || version > 3 || minor != 0)
    return createStringError(
        "version " + Twine(version) + "." + Twine(minor) +
        " of the .npy format is unknown; 1.0, 2.0 and 3.0 can be "
        "read");
  size_t length = version == 1
                      ? llvm::support::endian::read16le(content.data() + 2)
                      : llvm::support::endian::read32le(content.data() + 2);
  content = content.drop_front(version == 1 ? 4 : 6);
  if (content.size() < length)
    return createStringError("the file is cut off in its header");
  StringRef text = content.take_front(length);
  content = content.drop_front(length);
  return text;
}

static Expected<DType> parseDType(StringRef descr) {
  StringRef code = descr.drop_front(descr.find_first_of("<>|=") == 0);
  unsigned size = 0;
  if (code.empty() || !StringRef("biufcV").contains(code[0]) ||
      code.drop_front().getAsInteger(10, size) || size == 0 || size > 32)
    return createStringError(
        "the dtype '" + escapeControls(descr) +
        "' is not a number; convert the array with array.astype");
  return DType{code[0], size};
}

static void copyFromFortranOrder(StringRef source, Array &array) {
  ArrayRef<int64_t> shape = array.getShape();
  size_t size = array.getDType().size;
  SmallVector<int64_t> index(shape.size(), 0),
      strides = computeSuffixProduct(shape);
  char *target = array.getBytes().data();
  int64_t position = 0;
  for (size_t offset = 0; offset < source.size(); offset += size) {
    std::memcpy(target + position * size, source.data() + offset, size);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      position += strides[axis];
      if (++index[axis] < shape[axis])
        break;
      position -= strides[axis] * shape[axis];
      index[axis] = 0;
    }
  }
}

Expected<Array> quant_ops::parseNpy(StringRef content, GuardPages guard) {
  Expected<StringRef> text = takeHeader(content);
  if (!text)
    return text.takeError();
  std::optional<Header> header = HeaderParser(*text).parse();
  if (!header || !header->descr || !header->fortranOrder || !header->shape)
    return createStringError(
        "the header must give a plain 'descr', 'fortran_order' "
        "and 'shape'; structured arrays cannot be read");
  Expected<DType> dtype = parseDType(*header->descr);
  if (!dtype)
    return dtype.takeError();
  if (Error error = limits::checkShape(*header->shape))
    return error;
  size_t size = ShapedType::getNumElements(*header->shape) * dtype->size;
  if (content.size() != size)
    return createStringError(llvm::formatv(
        "the file {0}: {1}[{2}] takes {3} bytes, but there are {4}",
        content.size() < size ? "is cut off" : "is too long", dtype->str(),
        llvm::iterator_range(*header->shape), size, content.size()));

  Expected<Array> array = Array::allocate(*dtype, *header->shape, guard);
  if (!array)
    return array;
  char *bytes = array->getBytes().data();
  if (*header->fortranOrder)
    copyFromFortranOrder(content, *array);
  else
    llvm::copy(content, bytes);
  if (header->descr->starts_with(">"))
    for (size_t offset = 0; offset < size; offset += dtype->size)
      std::reverse(bytes + offset, bytes + offset + dtype->size);
  return array;
}

void quant_ops::writeNpy(raw_ostream &os, const Array &array) {
  DType dtype = array.getDType();
  ArrayRef<int64_t> shape = array.getShape();
  std::string header =
      llvm::formatv("{{'descr': '{0}{1}{2}', 'fortran_order': False, "
                    "'shape': ({3}{4}), }",
                    dtype.size == 1 ? '|' : '<', dtype.kind, dtype.size,
                    llvm::iterator_range(shape), shape.size() == 1 ? "," : "");
  // The data starts at a multiple of 64 bytes.
  size_t preamble = magic.size() + 4;
  header.resize(llvm::alignTo(preamble + header.size() + 1, 64) - preamble,
                ' ');
  header.back() = '\n';
  os << magic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, header.size(),
                                         llvm::endianness::little);
  os << header;
  os.write(array.getBytes().data(), array.getBytes().size());
}
