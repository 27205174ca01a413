//===- CleanUp.h - Simplifying IR without changing values -----------------===//
//
// The pipelines run on users' code, and some of upstream's canonicalization
// patterns change what a program computes. So they never run the canonicalizer.
// They fold, apply the patterns that are chosen here, and merge equal ops.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_CLEANUP_CLEANUP_H
#define QUANT_OPS_LIB_TRANSFORMS_CLEANUP_CLEANUP_H

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace mlir::quant_ops {

/// The canonicalization patterns of the loaded dialects that the pipelines need
/// and that are known to keep values.
RewritePatternSet getCleanUpPatterns(MLIRContext *context);

/// Makes `pattern`, which must have one kind of root op, refuse a root for
/// which `condition` is false.
void restrictPattern(std::unique_ptr<RewritePattern> &pattern,
                     bool (*condition)(Operation *));

/// Cleans up every op under `root`.
void cleanUp(Operation *root, const FrozenRewritePatternSet &patterns);

/// Cleans up the ops for which `isOurs` holds, the constant expressions that
/// they read, and the casts and sizes of their results. Any other op stays as
/// it is, unless this takes away its last user. `addPatterns` may add to the
/// usual ones.
void cleanUpAround(Operation *root, function_ref<bool(Operation *)> isOurs,
                   function_ref<void(RewritePatternSet &)> addPatterns = {});

/// Replaces each op that `isEligible` and has no effects by an equal one before
/// it. Upstream's CSE does not hash regions, so it compares every generic that
/// reads a value with every other.
void mergeEqualOps(Operation *root, function_ref<bool(Operation *)> isEligible);

/// The ops under `root` that have no users now, for `eraseDeadOps` to keep.
DenseSet<Operation *> findUnusedOps(Operation *root);

/// Erases the dead ops under `root`, apart from those in `kept`.
void eraseDeadOps(Operation *root, const DenseSet<Operation *> &kept);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_CLEANUP_CLEANUP_H
