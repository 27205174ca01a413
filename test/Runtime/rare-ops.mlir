// Upstream's less common ops, around which its own passes need help.
// RUN: %{save} %t "int32([1, 2, 3])" "int64(2)"
// DEFINE: %{name} =
// DEFINE: %{run} = quant-run %s --function=%{name} --input=%t0.npy --input=%t1.npy
// DEFINE: %{both} = %{run} | FileCheck %s --check-prefix=%{name} \
// DEFINE:   && %{run} --backend=loops | FileCheck %s --check-prefix=%{name}

!t = tensor<3xi32>
!v = vector<3xi32>

// REDEFINE: %{name} = masks
// RUN: %{both}
// masks: [9, 9, 3]
// masks: [1, 2, 7]
// masks: [1, 2, 6]
func.func @masks(%x: !t, %n: index) -> (!t, !t, !t) {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %nines = arith.constant dense<9> : !v
  %mask = vector.create_mask %n : vector<3xi1>
  %part = vector.mask %mask { vector.transfer_write %nines, %x[%c0] {in_bounds = [true]} : !v, !t } : vector<3xi1> -> !t

  %twice = arith.addi %x, %x : !t
  %padded = vector.transfer_read %x[%c0], %seven, %mask {in_bounds = [true]} : !t, !v
  %read_masked = vector.transfer_write %padded, %twice[%c0] {in_bounds = [true]} : !v, !t
  %whole = vector.transfer_read %x[%c0], %seven {in_bounds = [true]} : !t, !v
  %written_masked = vector.transfer_write %whole, %twice[%c0], %mask {in_bounds = [true]} : !v, !t
  return %part, %read_masked, %written_masked : !t, !t, !t
}

// REDEFINE: %{name} = wide_switch
// RUN: %{both}
// wide_switch: [2, 4, 6]
func.func @wide_switch(%x: !t, %n: index) -> !t {
  %high = arith.constant 0x100000000 : index
  %wide = arith.addi %n, %high : index
  %y = scf.index_switch %wide -> !t
  case 2 {
    %square = arith.muli %x, %x : !t
    scf.yield %square : !t
  }
  case 0x100000002 {
    %twice = arith.addi %x, %x : !t
    scf.yield %twice : !t
  }
  default {
    scf.yield %x : !t
  }
  return %y : !t
}

// REDEFINE: %{name} = unranked
// RUN: %{both}
// unranked: [4, 8, 12]
func.func @unranked(%x: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = tensor.cast %x : !t to tensor<*xi32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%carried = %first) -> tensor<*xi32> {
    %a = tensor.cast %carried : tensor<*xi32> to !t
    %twice = arith.addi %a, %a : !t
    %next = tensor.cast %twice : !t to tensor<*xi32>
    scf.yield %next : tensor<*xi32>
  }
  %y = tensor.cast %last : tensor<*xi32> to !t
  return %y : !t
}

// REDEFINE: %{name} = simplified
// RUN: %{both}
// simplified: {{^3$}}
func.func @simplified(%x: tensor<?xi32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %shape = shape.shape_of %x : tensor<?xi32> -> tensor<1xindex>
  %size = tensor.extract %shape[%c0] : tensor<1xindex>
  return %size : index
}
