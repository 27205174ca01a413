// A program's own buffers keep their aliases, and the order of their reads and writes.
// RUN: %{save} %t "int32([1, 2, 3])" "int64(2)"
// DEFINE: %{name} =
// DEFINE: %{run} = quant-run %s --function=%{name} --input=%t0.npy --input=%t1.npy
// DEFINE: %{both} = %{run} | FileCheck %s --check-prefix=%{name} \
// DEFINE:   && %{run} --backend=loops | FileCheck %s --check-prefix=%{name}

!t = tensor<3xi32>
!row = memref<2xi32, strided<[1], offset: ?>>
#all = affine_map<(i) -> (i)>

memref.global "private" @state : memref<3xi32> = dense<1>

func.func private @tail(%buffer: memref<4xi32>, %n: index) -> !row attributes {no_inline} {
  %view = memref.subview %buffer[%n] [2] [1] : memref<4xi32> to !row
  return %view : !row
}

func.func private @get_state() -> memref<3xi32> attributes {no_inline} {
  %state = memref.get_global @state : memref<3xi32>
  return %state : memref<3xi32>
}

// REDEFINE: %{name} = returned
// RUN: %{both}
// returned: [9, 9]
func.func @returned(%x: !t, %n: index) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %buffer = memref.alloc() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%buffer : memref<4xi32>)
  %view = call @tail(%buffer, %n) : (memref<4xi32>, index) -> !row
  memref.store %nine, %view[%c0] : !row
  %first = memref.load %buffer[%n] : memref<4xi32>

  %alias = call @get_state() : () -> memref<3xi32>
  memref.store %nine, %alias[%n] : memref<3xi32>
  %state = memref.get_global @state : memref<3xi32>
  %second = memref.load %state[%n] : memref<3xi32>
  %both = tensor.from_elements %first, %second : tensor<2xi32>
  return %both : tensor<2xi32>
}

// Fusing the two ops would move the load past the store.
// REDEFINE: %{name} = loaded
// RUN: %{both}
// loaded: [4, 9, 16]
func.func @loaded(%x: !t, %n: index) -> !t {
  %state = memref.get_global @state : memref<3xi32>
  %sum = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel"]} ins(%x : !t) outs(%x : !t) {
  ^bb0(%a: i32, %out: i32):
    %b = memref.load %state[%n] : memref<3xi32>
    %c = arith.addi %a, %b : i32
    linalg.yield %c : i32
  } -> !t
  %nine = arith.constant 9 : i32
  memref.store %nine, %state[%n] : memref<3xi32>
  %y = arith.muli %sum, %sum : !t
  return %y : !t
}
