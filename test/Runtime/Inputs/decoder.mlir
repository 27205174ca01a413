// One step of a decoder in the small: it appends rows to a cache of which `used` rows are filled,
// and sums the filled rows.
!rows = tensor<?x4xi32>

func.func @main(%past: !rows {quant_ops.name = "past"}, %new: !rows {quant_ops.name = "new"},
                %used: index {quant_ops.name = "used"})
    -> (tensor<4xi32> {quant_ops.name = "sum"}, !rows {quant_ops.name = "present"}) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %capacity = tensor.dim %past, %c0 : !rows
  %count = tensor.dim %new, %c0 : !rows
  %total = arith.addi %used, %count : index
  %length = arith.maxsi %capacity, %total : index
  %extra = arith.subi %length, %capacity : index
  %grown = tensor.pad %past low[0, 0] high[%extra, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : i32
  } : !rows to !rows
  %present = tensor.insert_slice %new into %grown[%used, 0] [%count, 4] [1, 1] : !rows into !rows
  %filled = tensor.extract_slice %present[0, 0] [%total, 4] [1, 1] : !rows to !rows
  %zeros = arith.constant dense<0> : tensor<4xi32>
  %sum = linalg.reduce { arith.addi } ins(%filled : !rows) outs(%zeros : tensor<4xi32>) dimensions = [0]
  return %sum, %present : tensor<4xi32>, !rows
}
