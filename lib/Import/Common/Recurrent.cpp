//===- Recurrent.cpp - Recurrent layers -----------------------------------===//

#include "Import/Common/Recurrent.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

using States = Recurrence::States;

/// Builds the loop over the steps. `step` gets the projected input of one.
static Recurrence::Result
scan(LayerBuilder &b, const Recurrence &layer,
     function_ref<States(Tensor, ArrayRef<Tensor>)> step) {
  Sizes input = b.sizes(layer.projected), shape = b.sizes(layer.initial[0]);
  Index steps = input[0];
  Type type = layer.projected.scalarType();
  States carried = layer.initial;
  carried.push_back(b.fill({steps, shape[0], shape[1]}, createZero(b, type)));
  Tensor lengths =
      layer.lengths ? b.reshape(layer.lengths, {shape[0], 1}) : Tensor();

  auto body = [&](Index count, ArrayRef<Tensor> old) {
    Index time = layer.isReversed ? steps - 1 - count : count;
    Tensor row =
        b.reshape(b.slice(layer.projected, 0, time, 1), {input[1], input[2]});
    States states = step(row, old.drop_back());
    auto ifRunning = [&](Tensor next, Tensor otherwise) -> Tensor {
      if (!lengths)
        return next;
      return b.map({next, otherwise, lengths}, [&](ValueRange v) {
        Value runs =
            b.compare(arith::CmpIPredicate::slt, time, b.toIndex(v[2]));
        return b.op<arith::SelectOp>(runs, v[0], v[1]);
      });
    };
    Tensor output = b.reshape(ifRunning(states[0], b.wrap(createZero(b, type))),
                              {1, shape[0], shape[1]});
    for (auto [state, before] : llvm::zip(states, old))
      state = ifRunning(state, before);
    states.push_back(b.insert(output, old.back(), {time, 0, 0}));
    return states;
  };
  States last = b.repeat(steps, carried, body);
  Tensor all = last.pop_back_val();
  return {all, last};
}

/// Gate `number` of `gates`, whose last axis has one or more of them.
static Tensor getGate(LayerBuilder &b, const Recurrence &layer, Tensor gates,
                      int64_t number) {
  Index hidden = b.size(layer.initial[0], 1);
  return b.slice(gates, gates.rank() - 1, hidden * number, hidden);
}

static Real activate(const Recurrence &layer, size_t number, Real x) {
  if (std::isfinite(layer.clip))
    x = x.clamp(-layer.clip, layer.clip);
  return layer.activations[number](x);
}

/// Applies `fn` to the elements of `inputs`, as floats with operators.
static Tensor mapReals(LayerBuilder &b, ArrayRef<Tensor> inputs,
                       function_ref<Real(ArrayRef<Real>)> fn) {
  return b.map(inputs, [&](ValueRange v) {
    return fn(llvm::map_to_vector(v, [&](Value x) { return Real{&b, x}; }))
        .value;
  });
}

Recurrence::Result Recurrence::buildLSTM(LayerBuilder &b, Tensor peepholes,
                                         bool couplesGates) const {
  enum Gate : uint8_t { Input, Output, Forget, Candidate };
  return scan(b, *this, [&](Tensor row, ArrayRef<Tensor> old) {
    Tensor sums =
        b.map<arith::AddFOp>({row, multiply(old[0], /*isCandidate=*/false)});
    auto open = [&](Gate gate, Tensor cell) {
      Tensor sum = getGate(b, *this, sums, gate);
      if (peepholes)
        sum = mapReals(b, {sum, getGate(b, *this, peepholes, gate), cell},
                       [](ArrayRef<Real> x) { return x[0] + x[1] * x[2]; });
      return sum;
    };
    Tensor cell = mapReals(b,
                           {old[1], open(Input, old[1]), open(Forget, old[1]),
                            getGate(b, *this, sums, Candidate)},
                           [&](ArrayRef<Real> x) {
                             Real input = activate(*this, 0, x[1]);
                             Real forget = couplesGates
                                               ? input * -1 + 1
                                               : activate(*this, 0, x[2]);
                             Real kept = forget * x[0];
                             return kept + input * activate(*this, 1, x[3]);
                           });
    Tensor hidden =
        mapReals(b, {cell, open(Output, cell)}, [&](ArrayRef<Real> x) {
          Real output = activate(*this, 0, x[1]);
          return output * activations[2](x[0]);
        });
    return States{hidden, cell};
  });
}

Recurrence::Result Recurrence::buildGRU(LayerBuilder &b, bool resetsLate,
                                        Tensor lateBias) const {
  enum Gate : uint8_t { Update, Reset, Candidate };
  return scan(b, *this, [&](Tensor row, ArrayRef<Tensor> old) {
    Tensor products = multiply(old[0], /*isCandidate=*/false);
    auto open = [&](Gate gate) {
      return mapReals(
          b, {getGate(b, *this, row, gate), getGate(b, *this, products, gate)},
          [&](ArrayRef<Real> x) { return activate(*this, 0, x[0] + x[1]); });
    };
    Tensor recalled =
        resetsLate ? getGate(b, *this, products, Candidate) : old[0];
    if (resetsLate && lateBias)
      recalled = b.map<arith::AddFOp>({recalled, lateBias});
    recalled = b.map<arith::MulFOp>({recalled, open(Reset)});
    if (!resetsLate)
      recalled = multiply(recalled, /*isCandidate=*/true);
    return States{mapReals(
        b, {old[0], open(Update), getGate(b, *this, row, Candidate), recalled},
        [&](ArrayRef<Real> x) {
          Real kept = x[1] * x[0], candidate = activate(*this, 1, x[2] + x[3]);
          return (x[1] * -1 + 1) * candidate + kept;
        })};
  });
}
