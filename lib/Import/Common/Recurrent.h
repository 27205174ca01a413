//===- Recurrent.h - Recurrent layers -------------------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_RECURRENT_H
#define QUANT_OPS_LIB_IMPORT_COMMON_RECURRENT_H

#include "Import/Common/Real.h"

namespace mlir::quant_ops::importer {

/// One direction of a recurrent layer. A state is `[batch, hidden]`, and the
/// gates are side by side along the last axis of a tensor.
struct Recurrence {
  using Activation = std::function<Real(Real)>;
  /// The states of a step, of which the hidden one is the first.
  using States = SmallVector<Tensor>;

  /// `[steps, batch, gates * hidden]`: the inputs times their weights, plus the
  /// biases. That does not depend on a state, so it is one product.
  Tensor projected;
  States initial;
  /// The number of steps for each entry of the batch, or null for all. Steps
  /// past that keep the states and give zeros.
  Tensor lengths;
  bool isReversed = false;

  /// Multiplies a state by the recurrent weights. A GRU that resets early asks
  /// for those of the candidate apart from the others.
  std::function<Tensor(Tensor, bool isCandidate)> multiply;
  /// Those of the gates, of the candidate and, in an LSTM, of the cell.
  SmallVector<Activation, 3> activations;
  /// The bound on the argument of the first two.
  float clip = INFINITY;

  struct Result {
    /// `[steps, batch, hidden]`: the hidden state after each step.
    Tensor all;
    States last;
  };

  /// The gates are input, output, forget and candidate. `peepholes` has weights
  /// for the cell in the first three, or is null. If `couplesGates`, the cell
  /// forgets as much as it takes in.
  Result buildLSTM(LayerBuilder &b, Tensor peepholes, bool couplesGates) const;
  /// The gates are update, reset and candidate. With `resetsLate`, the reset
  /// gate multiplies the candidate's product plus `lateBias`, which may be
  /// null, rather than the state that goes into that product.
  Result buildGRU(LayerBuilder &b, bool resetsLate, Tensor lateBias) const;
};

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_RECURRENT_H
