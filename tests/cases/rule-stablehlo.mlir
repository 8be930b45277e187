// The stablehlo ops that have regions or convert.
// expect-no-warning

// A scatter gives its input and its updates. The two that run side by side stay apart.
// expect: args = active, const, active, const, const ; rets = active
func.func @scatter(%x: tensor<4xf64>, %u: tensor<4xf64>, %y: tensor<f64>, %v: tensor<f64>, %at: tensor<1xi32>) -> tensor<4xf64> {
  %r:2 = "stablehlo.scatter"(%x, %u, %at, %y, %v) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>}> ({
  ^update(%a: tensor<f64>, %b: tensor<f64>, %e: tensor<f64>, %f: tensor<f64>):
    stablehlo.return %e, %f : tensor<f64>, tensor<f64>
  }) : (tensor<4xf64>, tensor<4xf64>, tensor<1xi32>, tensor<f64>, tensor<f64>) -> (tensor<4xf64>, tensor<4xf64>)
  func.return %r#0 : tensor<4xf64>
}
func.func @d_scatter(%x: tensor<4xf64>, %u: tensor<4xf64>, %y: tensor<f64>, %v: tensor<f64>, %at: tensor<1xi32>, %seed0: tensor<4xf64>) {
  %r:5 = enzyme.autodiff @scatter(%x, %u, %y, %v, %at, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<f64>, tensor<1xi32>, tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<f64>)
  return
}

// A sort's keys are only compared.
// expect: args = const, active ; rets = active
func.func @sort(%keys: tensor<4xf64>, %x: tensor<4xf64>) -> tensor<4xf64> {
  %r:2 = "stablehlo.sort"(%keys, %x) <{dimension = 0 : i64}> ({
  ^less(%a: tensor<f64>, %b: tensor<f64>, %e: tensor<f64>, %f: tensor<f64>):
    %t = stablehlo.compare LT, %a, %b : (tensor<f64>, tensor<f64>) -> tensor<i1>
    stablehlo.return %t : tensor<i1>
  }) : (tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>)
  func.return %r#1 : tensor<4xf64>
}
func.func @d_sort(%keys: tensor<4xf64>, %x: tensor<4xf64>, %seed0: tensor<4xf64>) {
  %r:3 = enzyme.autodiff @sort(%keys, %x, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>)
  return
}

// A case may take any branch; an if on a constant takes one.
// expect: args = active, active, const, const ; rets = active
func.func @branches(%x: tensor<f64>, %y: tensor<f64>, %z: tensor<f64>, %n: tensor<i32>) -> tensor<f64> {
  %no = stablehlo.constant dense<false> : tensor<i1>
  %a = "stablehlo.if"(%no) ({
    stablehlo.return %z : tensor<f64>
  }, {
    stablehlo.return %y : tensor<f64>
  }) : (tensor<i1>) -> tensor<f64>
  %r = "stablehlo.case"(%n) ({
    stablehlo.return %x : tensor<f64>
  }, {
    stablehlo.return %a : tensor<f64>
  }) : (tensor<i32>) -> tensor<f64>
  func.return %r : tensor<f64>
}
func.func @d_branches(%x: tensor<f64>, %y: tensor<f64>, %z: tensor<f64>, %n: tensor<i32>, %seed0: tensor<f64>) {
  %r:4 = enzyme.autodiff @branches(%x, %y, %z, %n, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<f64>, tensor<f64>, tensor<f64>, tensor<i32>, tensor<f64>) -> (tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>)
  return
}

// A map uses the operands that its body does.
// expect: args = const, active ; rets = active
func.func @map(%x: tensor<4xf64>, %y: tensor<4xf64>) -> tensor<4xf64> {
  %r = "stablehlo.map"(%x, %y) <{dimensions = array<i64: 0>}> ({
  ^each(%a: tensor<f64>, %b: tensor<f64>):
    stablehlo.return %b : tensor<f64>
  }) : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  func.return %r : tensor<4xf64>
}
func.func @d_map(%x: tensor<4xf64>, %y: tensor<4xf64>, %seed0: tensor<4xf64>) {
  %r:3 = enzyme.autodiff @map(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>)
  return
}

// The first reduction takes from the second, and neither from the third.
// expect: args = active, active, const, active ; rets = active
func.func @reduce_window(%x: tensor<4xf64>, %y: tensor<4xf64>, %z: tensor<4xf64>, %start: tensor<f64>) -> tensor<3xf64> {
  %r:3 = "stablehlo.reduce_window"(%x, %y, %z, %start, %start, %start) <{window_dimensions = array<i64: 2>}> ({
  ^combine(%a: tensor<f64>, %b: tensor<f64>, %e: tensor<f64>, %f: tensor<f64>, %g: tensor<f64>, %h: tensor<f64>):
    %s = stablehlo.add %f, %g : tensor<f64>
    stablehlo.return %s, %b, %e : tensor<f64>, tensor<f64>, tensor<f64>
  }) : (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<f64>, tensor<f64>) -> (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>)
  func.return %r#0 : tensor<3xf64>
}
func.func @d_reduce_window(%x: tensor<4xf64>, %y: tensor<4xf64>, %z: tensor<4xf64>, %start: tensor<f64>, %seed0: tensor<3xf64>) {
  %r:5 = enzyme.autodiff @reduce_window(%x, %y, %z, %start, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<3xf64>) -> (tensor<3xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<f64>)
  return
}

// The custom form of a reduce lists operands and arguments pair by pair.
// expect: args = const, active, const, active ; rets = active
func.func @reduce_pairs(%x: tensor<4xf64>, %y: tensor<4xf64>, %s: tensor<f64>, %t: tensor<f64>) -> tensor<f64> {
  %r:2 = stablehlo.reduce(%x init: %s), (%y init: %t) across dimensions = [0] : (tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<f64>) -> (tensor<f64>, tensor<f64>)
  reducer(%a: tensor<f64>, %b: tensor<f64>) (%e: tensor<f64>, %f: tensor<f64>) {
    %p = stablehlo.add %a, %b : tensor<f64>
    %q = stablehlo.add %e, %f : tensor<f64>
    stablehlo.return %p, %q : tensor<f64>, tensor<f64>
  }
  func.return %r#1 : tensor<f64>
}
func.func @d_reduce_pairs(%x: tensor<4xf64>, %y: tensor<4xf64>, %s: tensor<f64>, %t: tensor<f64>, %seed0: tensor<f64>) {
  %r:5 = enzyme.autodiff @reduce_pairs(%x, %y, %s, %t, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<f64>, tensor<f64>) -> (tensor<f64>, tensor<4xf64>, tensor<4xf64>, tensor<f64>, tensor<f64>)
  return
}

// select_and_scatter only compares its first operand.
// expect: args = const, active, active, active ; rets = active
func.func @select_and_scatter(%x: tensor<4xf64>, %source: tensor<3xf64>, %start: tensor<f64>, %k: tensor<f64>) -> tensor<4xf64> {
  %r = "stablehlo.select_and_scatter"(%x, %source, %start) <{window_dimensions = array<i64: 2>}> ({
  ^select(%a: tensor<f64>, %b: tensor<f64>):
    %t = stablehlo.compare GE, %a, %b : (tensor<f64>, tensor<f64>) -> tensor<i1>
    stablehlo.return %t : tensor<i1>
  }, {
  ^scatter(%a: tensor<f64>, %b: tensor<f64>):
    %s = stablehlo.multiply %b, %k : tensor<f64>
    stablehlo.return %s : tensor<f64>
  }) : (tensor<4xf64>, tensor<3xf64>, tensor<f64>) -> tensor<4xf64>
  func.return %r : tensor<4xf64>
}
func.func @d_select_and_scatter(%x: tensor<4xf64>, %source: tensor<3xf64>, %start: tensor<f64>, %k: tensor<f64>, %seed0: tensor<4xf64>) {
  %r:5 = enzyme.autodiff @select_and_scatter(%x, %source, %start, %k, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<4xf64>, tensor<3xf64>, tensor<f64>, tensor<f64>, tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>, tensor<3xf64>, tensor<f64>, tensor<f64>)
  return
}

// A change of precision keeps the derivative, and so do a float's bits; a trip through whole
// numbers does not.
// expect: args = active, const, active ; rets = active, active, active
func.func @convert(%x: tensor<f64>, %y: tensor<f64>, %z: tensor<f64>) -> (tensor<f32>, tensor<f32>, tensor<f64>) {
  %a = stablehlo.convert %x : (tensor<f64>) -> tensor<f32>
  %n = stablehlo.convert %y : (tensor<f64>) -> tensor<i32>
  %b = stablehlo.convert %n : (tensor<i32>) -> tensor<f32>
  %s = stablehlo.add %a, %b : tensor<f32>
  %bits = stablehlo.bitcast_convert %z : (tensor<f64>) -> tensor<i64>
  %same = stablehlo.convert %bits : (tensor<i64>) -> tensor<ui64>
  %e = stablehlo.bitcast_convert %same : (tensor<ui64>) -> tensor<f64>
  func.return %a, %s, %e : tensor<f32>, tensor<f32>, tensor<f64>
}
func.func @d_convert(%x: tensor<f64>, %y: tensor<f64>, %z: tensor<f64>, %seed0: tensor<f32>, %seed1: tensor<f32>, %seed2: tensor<f64>) {
  %r:6 = enzyme.autodiff @convert(%x, %y, %z, %seed0, %seed1, %seed2) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>]} : (tensor<f64>, tensor<f64>, tensor<f64>, tensor<f32>, tensor<f32>, tensor<f64>) -> (tensor<f32>, tensor<f32>, tensor<f64>, tensor<f64>, tensor<f64>, tensor<f64>)
  return
}

// A conversion to a type that the analysis does not know may keep the derivative.
// expect: args = active ; rets = active
func.func @convert_unknown(%x: tensor<f64>) -> tensor<f64> {
  %bits = stablehlo.bitcast_convert %x : (tensor<f64>) -> tensor<i64>
  %a = stablehlo.convert %bits : (tensor<i64>) -> !acme.number
  %r = stablehlo.convert %a : (!acme.number) -> tensor<f64>
  func.return %r : tensor<f64>
}
func.func @d_convert_unknown(%x: tensor<f64>, %seed0: tensor<f64>) {
  %r:2 = enzyme.autodiff @convert_unknown(%x, %seed0) {activity=[#enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<f64>, tensor<f64>) -> (tensor<f64>, tensor<f64>)
  return
}

// A barrier keeps its operands apart; an all_reduce combines its own.
// expect: args = active, const ; rets = active
func.func @barrier(%x: tensor<f64>, %y: tensor<f64>) -> tensor<f64> {
  %b:2 = stablehlo.optimization_barrier %x, %y : tensor<f64>, tensor<f64>
  %r = "stablehlo.all_reduce"(%b#0) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^sum(%p: tensor<f64>, %q: tensor<f64>):
    %s = stablehlo.add %p, %q : tensor<f64>
    stablehlo.return %s : tensor<f64>
  }) : (tensor<f64>) -> tensor<f64>
  func.return %r : tensor<f64>
}
func.func @d_barrier(%x: tensor<f64>, %y: tensor<f64>, %seed0: tensor<f64>) {
  %r:3 = enzyme.autodiff @barrier(%x, %y, %seed0) {activity=[#enzyme<activity enzyme_active>, #enzyme<activity enzyme_active>], ret_activity=[#enzyme<activity enzyme_active>]} : (tensor<f64>, tensor<f64>, tensor<f64>) -> (tensor<f64>, tensor<f64>, tensor<f64>)
  return
}
