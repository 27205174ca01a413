// RUN: quant-opt %s --split-input-file --verify-diagnostics

// C1
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: tensor<6x4x3xf32>) {
  // expected-error @below {{the ranks of the input (4), the weight (3) and the result (4) must be all 3, all 4 or all 5}}
  %0 = quant_ops.conv %a, %b : (!quant_ops.tensor<1x4x5x5xui8>, tensor<6x4x3xf32>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C2
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{the number of entries in padding (2) must be 4}}
  %0 = quant_ops.conv %a, %b {padding = array<i64: 1, 1>} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C3
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{strides (1, 0) must be positive and below 2^31}}
  %0 = quant_ops.conv %a, %b {strides = array<i64: 1, 0>} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C3
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{dilations (1, 9223372036854775807) must be positive and below 2^31}}
  %0 = quant_ops.conv %a, %b {dilations = array<i64: 1, 9223372036854775807>} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C3
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{padding (0, 0, -1, 0) must be at least 0}}
  %0 = quant_ops.conv %a, %b {padding = array<i64: 0, 0, -1, 0>} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C3
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{groups (0) must be positive}}
  %0 = quant_ops.conv %a, %b {groups = 0} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C4
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{groups (3) must divide the input channels (4)}}
  %0 = quant_ops.conv %a, %b {groups = 3} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C4
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: tensor<6x1x3x3xf32>) {
  // expected-error @below {{groups (4) must divide the output channels (6)}}
  %0 = quant_ops.conv %a, %b {groups = 4} : (!quant_ops.tensor<1x4x5x5xui8>, tensor<6x1x3x3xf32>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C4
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{dimension 1 of the weight (4) must equal the input channels per group (2)}}
  %0 = quant_ops.conv %a, %b {groups = 2} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// C4
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{dimension 0 of the weight (6) must equal the input channels (4)}}
  %0 = quant_ops.conv_transpose %a, %b : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x4x7x7xf32>
  return
}

// -----

// C5
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: tensor<6x4x3x0xf32>) {
  // expected-error @below {{the kernel's size (0) must be positive in spatial dimension 1}}
  %0 = quant_ops.conv %a, %b : (!quant_ops.tensor<1x4x5x5xui8>, tensor<6x4x3x0xf32>) -> tensor<1x6x3x6xf32>
  return
}

// -----

// C5
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{the padded input (5) must be at least as large as the dilated kernel (7) in spatial dimension 0}}
  %0 = quant_ops.conv %a, %b {dilations = array<i64: 3, 1>} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x?x3xf32>
  return
}

// -----

// C5
func.func @f(%a: tensor<1x1x2xf32>, %b: tensor<1x1x2xf32>) {
  // expected-error @below {{the output size (-3) must not be negative in spatial dimension 0}}
  %0 = quant_ops.conv_transpose %a, %b {padding = array<i64: 3, 3>} : (tensor<1x1x2xf32>, tensor<1x1x2xf32>) -> tensor<1x1x?xf32>
  return
}

// -----

// C6
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{dimension 3 of the result (4) must be the size that the operands give (3)}}
  %0 = quant_ops.conv %a, %b : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x4xf32>
  return
}

// -----

// C6
func.func @f(%a: tensor<1x1x1099511627776xf32>, %b: tensor<1x1x1xf32>) {
  // expected-error @below {{overflows: it must fit 64 bits}}
  %0 = quant_ops.conv_transpose %a, %b {strides = array<i64: 1073741824>} : (tensor<1x1x1099511627776xf32>, tensor<1x1x1xf32>) -> tensor<1x1x?xf32>
  return
}

// -----

// C7
func.func @f(%a: tensor<1x1x2xf32>, %b: tensor<1x1x2xf32>) {
  // expected-error @below {{output_padding (2) must be less than the stride (2) or the dilation (1)}}
  %0 = quant_ops.conv_transpose %a, %b {strides = array<i64: 2>, output_padding = array<i64: 2>} : (tensor<1x1x2xf32>, tensor<1x1x2xf32>) -> tensor<1x1x6xf32>
  return
}

// -----

// C7
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{takes no output_padding; only conv_transpose does}}
  %0 = quant_ops.conv %a, %b {output_padding = array<i64: 0, 0>} : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// F1
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>, %c: tensor<5xf32>) {
  // expected-error @below {{the size of the bias (5) must equal the output channels (6)}}
  %0 = quant_ops.conv %a, %b, %c : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>, tensor<5xf32>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// F1
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>, %c: tensor<6xi32>) {
  // expected-error @below {{the bias ('i32') must be float in the real form}}
  %0 = quant_ops.conv %a, %b, %c : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>, tensor<6xi32>) -> tensor<1x6x3x3xf32>
  return
}

// -----

// F1
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>, %c: tensor<6xf32>) {
  // expected-error @below {{the bias ('f32') must be i32 in the accumulator form}}
  %0 = quant_ops.conv %a, %b, %c : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, symmetric>, tensor<6xf32>) -> !quant_ops.tensor<1x6x3x3xi32, symmetric>
  return
}

// -----

// F2
func.func @f(%a: tensor<1x4x5x5xf32>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{the accumulator form needs operands with integer storage and zero points, and no offset or table, but one is 'tensor<1x4x5x5xf32>'}}
  %0 = quant_ops.conv %a, %b : (tensor<1x4x5x5xf32>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> !quant_ops.tensor<1x6x3x3xi32, symmetric>
  return
}

// -----

// F3
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8, per_channel<1>>, %b: !quant_ops.tensor<6x4x3x3xi8, symmetric>) {
  // expected-error @below {{needs a per-tensor input, but it is #quant_ops.per_channel<1>}}
  %0 = quant_ops.conv %a, %b : (!quant_ops.tensor<1x4x5x5xui8, per_channel<1>>, !quant_ops.tensor<6x4x3x3xi8, symmetric>) -> !quant_ops.tensor<1x6x3x3xi32, symmetric>
  return
}

// -----

// F3
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, per_channel<1>>) {
  // expected-error @below {{needs weight parameters that depend only on the output channel (axis 0), but they are #quant_ops.per_channel<1>}}
  %0 = quant_ops.conv %a, %b : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, per_channel<1>>) -> !quant_ops.tensor<1x6x3x3xi32, symmetric>
  return
}

// -----

// F3
func.func @f(%a: !quant_ops.tensor<2x3xi8>, %b: !quant_ops.tensor<5x3x4xi8, per_channel<0>>) {
  // expected-error @below {{depend only on the output channel (axis 2), but they are #quant_ops.per_channel<0>}}
  %0 = quant_ops.matmul %a, %b : (!quant_ops.tensor<2x3xi8>, !quant_ops.tensor<5x3x4xi8, per_channel<0>>) -> !quant_ops.tensor<5x2x4xi32, per_channel<2>, symmetric>
  return
}

// -----

// F4
func.func @f(%a: !quant_ops.tensor<1x4x5x5xui8>, %b: !quant_ops.tensor<6x4x3x3xi8, per_channel<0>>) {
  // expected-error @below {{needs the result '!quant_ops.tensor<1x6x3x3xi32, per_channel<1>, symmetric>', but it is '!quant_ops.tensor<1x6x3x3xi32, symmetric>'}}
  %0 = quant_ops.conv %a, %b : (!quant_ops.tensor<1x4x5x5xui8>, !quant_ops.tensor<6x4x3x3xi8, per_channel<0>>) -> !quant_ops.tensor<1x6x3x3xi32, symmetric>
  return
}

// -----

// X1
func.func @f(%a: tensor<3xf32>, %b: tensor<3x4xf32>) {
  // expected-error @below {{the ranks of the operands (1 and 2) must be at least 2}}
  %0 = quant_ops.matmul %a, %b : (tensor<3xf32>, tensor<3x4xf32>) -> tensor<4xf32>
  return
}

// -----

// X1
func.func @f(%a: tensor<1x2x3xf32>, %b: tensor<3x4xf32>) {
  // expected-error @below {{the rank of the result (2) must be the greater of the operands' ranks (3)}}
  %0 = quant_ops.matmul %a, %b : (tensor<1x2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

// X2
func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) {
  // expected-error @below {{the contracted size of the left operand (3) must equal that of the right operand (4)}}
  %0 = quant_ops.matmul %a, %b {transpose_b} : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x3xf32>
  return
}

// -----

// X3
func.func @f(%a: tensor<2x2x3xf32>, %b: tensor<5x3x4xf32>) {
  // expected-error @below {{the operands' sizes (2 and 5) in batch dimension 0 must be equal, unless one is a static 1}}
  %0 = quant_ops.matmul %a, %b : (tensor<2x2x3xf32>, tensor<5x3x4xf32>) -> tensor<5x2x4xf32>
  return
}

// -----

// X4
func.func @f(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) {
  // expected-error @below {{dimension 1 of the result (5) must be the size that the operands give (4)}}
  %0 = quant_ops.matmul %a, %b : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x5xf32>
  return
}

// -----

// Spelling
func.func @f(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>) {
  // expected-error @below {{has no attribute "transpose_a"; did you mean "transpose_b"?}}
  %0 = quant_ops.matmul %a, %b {transpose_a} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}
