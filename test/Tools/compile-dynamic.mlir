// The leak checker shows that the caller is left with the results alone.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: quant-compile %s -o model.o --header=model.h
// RUN: clang -Wall -Werror -fsanitize=leak -I. %S/Inputs/dynamic.c model.o -o dynamic && ./dynamic

func.func @main(%a: tensor<?x2xi32>, %b: tensor<?x2xi32>) -> (tensor<?x2xi32>, tensor<?x2xi32>) {
  %sum = arith.addi %a, %b : tensor<?x2xi32>
  %both = tensor.concat dim(0) %sum, %sum : (tensor<?x2xi32>, tensor<?x2xi32>) -> tensor<?x2xi32>
  return %both, %both : tensor<?x2xi32>, tensor<?x2xi32>
}
