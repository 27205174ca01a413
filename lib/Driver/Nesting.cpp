//===- Nesting.cpp - How deep MLIR text nests -----------------------------===//

#include "Driver/FileKinds.h"

#include "Analysis/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

/// How deep brackets of any kind may nest in a text file.
static constexpr int64_t maxNesting = 256;
/// How many operators may follow each other in an affine expression.
static constexpr int64_t maxOperators = 1024;

/// Returns the position of the last character of the string, comment or arrow
/// that starts at `position`, or else `position`.
static size_t skipToken(StringRef text, size_t position) {
  StringRef rest = text.substr(position);
  if (rest.starts_with("//"))
    return std::min(text.find_first_of("\r\n", position), text.size());
  if (rest.starts_with("->") || rest.starts_with(">=") ||
      rest.starts_with("<="))
    return position + 1;
  if (rest.front() != '"')
    return position;
  for (++position; position < text.size() && text[position] != '"'; ++position)
    position += text[position] == '\\';
  return position;
}

/// Upstream's parser of affine expressions recurses for each of these.
static bool startsWithOperator(StringRef text) {
  return StringRef("+-*").contains(text.front()) || text.starts_with("mod ") ||
         text.starts_with("floordiv") || text.starts_with("ceildiv");
}

static bool isInName(char c) {
  return llvm::isAlnum(c) || StringRef("$._-").contains(c);
}

/// Finds how deep each alias nests, counting the aliases that it names.
static Error checkAliases(StringRef text, StringRef fileName) {
  llvm::StringMap<int64_t> depths;
  // The depth of the alias that is being defined, or else `outside`.
  int64_t outside = 0, *current = &outside, brackets = 0;
  char previous = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char first = text[i];
    size_t start = std::exchange(i, skipToken(text, i));
    if (llvm::isSpace(first) || first == '/')
      continue;
    bool isAlias = first == '!' || first == '#';
    if (i == start && (isAlias || llvm::isAlpha(first)))
      i += text.substr(i + 1).take_while(isInName).size();
    // Only `=`, `:` and `->` lead on to another word of the same definition.
    bool isWord =
        isAlias || llvm::isAlpha(first) || first == '%' || first == '"';
    if (isWord && brackets == 0 && !StringRef("=:-").contains(previous)) {
      current = isAlias ? &depths[text.slice(start, i + 1)] : &outside;
    } else if (isAlias) {
      int64_t depth = depths.lookup(text.slice(start, i + 1)) +
                      std::max<int64_t>(brackets, previous != '=');
      if (depth > limits::maxAttributeNesting)
        return createStringError(fileName + ":" +
                                 Twine(text.take_front(i).count('\n') + 1) +
                                 ": " + limits::describeDeepNesting());
      *current = std::max(*current, depth);
    } else if (i == start) {
      brackets += StringRef("([{<").contains(first);
      brackets -= brackets > 0 && StringRef(")]}>").contains(first);
    }
    previous = first;
  }
  return Error::success();
}

Error quant_ops::checkNesting(StringRef text, StringRef fileName) {
  int64_t depth = 0, operators = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (size_t end = skipToken(text, i); end != i) {
      i = end;
      continue;
    }
    depth += StringRef("([{<").contains(text[i]);
    depth -= depth > 0 && StringRef(")]}>").contains(text[i]);
    operators = StringRef(",:=").contains(text[i])
                    ? 0
                    : operators + startsWithOperator(text.substr(i));
    if (depth <= maxNesting && operators <= maxOperators)
      continue;
    return createStringError(
        fileName + ":" + Twine(text.take_front(i).count('\n') + 1) +
        (depth > maxNesting
             ? ": brackets nest deeper than the limit of "
             : ": an expression has more operators than the limit of ") +
        Twine(depth > maxNesting ? maxNesting : maxOperators));
  }
  return checkAliases(text, fileName);
}
