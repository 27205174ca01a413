//===- Blobs.cpp - Resources that any tool can read back ------------------===//

#include "Support/Blobs.h"

using namespace mlir;

void quant_ops::relaxAlignment(AsmResourceBlob &blob) {
  constexpr size_t alignment = 16;
  if (blob.getDataAlignment() <= alignment)
    return;
  ArrayRef<char> bytes = blob.getData();
  bool isMutable = blob.isMutable();
  // The old blob frees the bytes, when the deleter that holds it is destroyed.
  auto owner = std::make_unique<AsmResourceBlob>(std::exchange(blob, {}));
  blob = AsmResourceBlob(
      bytes, alignment, [owner = std::move(owner)](void *, size_t, size_t) {},
      isMutable);
}

AsmResourceBlob quant_ops::copyToBlob(ArrayRef<char> bytes) {
  AsmResourceBlob blob = HeapAsmResourceBlob::allocateAndCopyWithAlign(
      bytes, /*align=*/64, /*dataIsMutable=*/false);
  relaxAlignment(blob);
  return blob;
}
