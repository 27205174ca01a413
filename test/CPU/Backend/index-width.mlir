// RUN: quant-opt %s --quant-ops-to-cpu-pipeline=triple=thumbv7m-none-eabi --split-input-file --verify-diagnostics -o /dev/null
// RUN: quant-opt %s --quant-ops-to-cpu-pipeline=triple=aarch64-linux-gnu --split-input-file -o /dev/null

// expected-error @below {{'tensor<536870912xi32>' takes 2147483648 bytes, over the limit of 2147483647 on a 32-bit target}}
func.func @argument(%x: tensor<536870912xi32>, %i: index) -> i32 {
  %y = tensor.extract %x[%i] : tensor<536870912xi32>
  return %y : i32
}

// -----

func.func @largest(%x: tensor<536870911xindex>, %i: index) -> index {
  %y = tensor.extract %x[%i] : tensor<536870911xindex>
  return %y : index
}

// -----

// expected-error @below {{the workspace takes 3000000000 bytes, over the limit of 2147483647}}
func.func @workspace(%x: tensor<1500000000xi8>, %i: index) -> i8 attributes {quant_ops.entry} {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %a = tensor.insert %one into %x[%i] : tensor<1500000000xi8>
  %b = tensor.insert %two into %x[%i] : tensor<1500000000xi8>
  %j = arith.addi %i, %i : index
  %0 = tensor.extract %a[%j] : tensor<1500000000xi8>
  %1 = tensor.extract %b[%j] : tensor<1500000000xi8>
  %y = arith.addi %0, %1 : i8
  return %y : i8
}

// -----

func.func @scalar(%i: index) -> index {
  // expected-error @below {{an index (2147483648) must be from -2147483648 to 2147483647 on a 32-bit target}}
  %end = arith.constant 2147483648 : index
  %y = arith.minsi %i, %end : index
  return %y : index
}

// -----

func.func @resource(%i: index) -> index {
  // expected-error @below {{an index (4294967297) must be from}}
  %table = arith.constant dense_resource<table> : tensor<2xindex>
  %y = tensor.extract %table[%i] : tensor<2xindex>
  return %y : index
}
{-# dialect_resources: { builtin: { table: "0x0800000001000000000000000100000001000000" } } #-}
