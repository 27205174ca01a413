//===- Packing.h - Reading and writing packed codes -----------------------===//
//
// The code here works on the groups of `Packing`. A *word* is an integer with
// the bytes of one group, and a *field* is the position of a code in it.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_LOWERING_PACKING_H
#define QUANT_OPS_LIB_LOWERING_PACKING_H

#include "Builder/Index.h"
#include "Numerics/Formats.h"

namespace mlir::quant_ops {

/// The type of a word that holds codes of `elementType`.
IntegerType getWordType(Type elementType);

/// Builds the word of a group's scalar `bytes`, lowest first.
Value joinBytes(ImplicitLocOpBuilder &b, ArrayRef<Value> bytes);
/// Builds the byte of `word` at `position`.
Value extractByte(ImplicitLocOpBuilder &b, Value word, Index position);

/// Builds the code of `elementType` in a `field` of `word`.
Value extractField(ImplicitLocOpBuilder &b, Value word, Index field,
                   Type elementType);
/// The same from the `bytes` of a group. A constant `field` needs no word.
Value extractFieldOfBytes(ImplicitLocOpBuilder &b, ArrayRef<Value> bytes,
                          Index field, Type elementType);
/// Builds a word that has `code` in a `field`, and zeros in the others.
Value shiftIntoField(ImplicitLocOpBuilder &b, Value code, Index field);

/// Builds element `position` of the tensor `bytes`, which holds packed codes.
Value extractPacked(ImplicitLocOpBuilder &b, Value bytes, Index position,
                    Type elementType);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_LOWERING_PACKING_H
