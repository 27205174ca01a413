//===- CarryByCopying.cpp - Fixed places for what loops carry -------------===//
//
// A buffer that one iteration hands to the next cannot have a place in the
// workspace, since the next one needs that place for its own. So its elements
// are copied to a buffer from outside the loop, which is called its home.
//
//===----------------------------------------------------------------------===//

#include "CPU/Backend/Buffers.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// A buffer of dynamic size may be a cast of a home, which must then not be
/// written. Such a loop uses the heap anyway.
static bool areStatic(TypeRange types) {
  return llvm::all_of(llvm::make_filter_range(types, cpu::isBuffer),
                      cpu::isStaticAndDense);
}

static Value allocateLike(OpBuilder &b, Value buffer) {
  return memref::AllocOp::create(b, buffer.getLoc(),
                                 cast<MemRefType>(buffer.getType()));
}

/// Copies each buffer among `operands` to its home, and passes that instead.
static void sendHome(MutableArrayRef<OpOperand> operands, ValueRange homes) {
  SmallVector<std::pair<OpOperand *, Value>> copies;
  for (auto [operand, home] : llvm::zip_equal(operands, homes)) {
    Value next = operand.get();
    if (!cpu::isBuffer(next.getType()))
      continue;
    // Any but a new buffer may be the home of another, so all are read first.
    if (!next.getDefiningOp<memref::AllocOp>()) {
      OpBuilder b(operand.getOwner());
      operand.set(allocateLike(b, next));
      memref::CopyOp::create(b, next.getLoc(), next, operand.get());
    }
    copies.emplace_back(&operand, home);
  }
  for (auto [operand, home] : copies) {
    OpBuilder b(operand->getOwner());
    memref::CopyOp::create(b, home.getLoc(), operand->get(), home);
    operand->set(home);
  }
}

static void carry(scf::ForOp loop) {
  if (areStatic(loop.getResultTypes()))
    sendHome(loop.getBody()->getTerminator()->getOpOperands(),
             loop.getInitArgs());
}

static void carry(scf::WhileOp loop) {
  if (!areStatic(loop.getOperandTypes()) || !areStatic(loop.getResultTypes()))
    return;
  OpBuilder b(loop);
  auto homes = llvm::map_to_vector(loop.getResults(), [&](Value result) {
    return cpu::isBuffer(result.getType()) ? allocateLike(b, result) : result;
  });
  sendHome(loop.getConditionOp()->getOpOperands().drop_front(), homes);
  sendHome(loop.getYieldOp()->getOpOperands(), loop.getInits());
}

void cpu::carryByCopying(ModuleOp module) {
  module.walk([](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      carry(loop);
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      carry(loop);
  });
}
