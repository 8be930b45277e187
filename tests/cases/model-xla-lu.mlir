// The factors of an LU decomposition have a derivative. Its pivots, here read as bits, have none.
// expect: args = dup, const ; rets = dup, const
// expect-no-warning
func.func private @f(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf32>) {
  %sharded = stablehlo.custom_call @Sharding(%a) : (tensor<2x2xf64>) -> tensor<2x2xf64>
  %first:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%sharded) : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xi32>, tensor<i32>)
  %second:3 = stablehlo.custom_call @cusolver_getrf_ffi(%b) : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xi32>, tensor<i32>)
  %bits = stablehlo.bitcast_convert %second#1 : (tensor<2xi32>) -> tensor<2xf32>
  return %first#0, %bits : tensor<2x2xf64>, tensor<2xf32>
}

func.func @df(%a: tensor<2x2xf64>, %da: tensor<2x2xf64>, %b: tensor<2x2xf64>, %db: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf32>) {
  %r0, %dr0, %r1, %dr1 = enzyme.fwddiff @f(%a, %da, %b, %db) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>]
  }> : (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2xf32>, tensor<2xf32>)
  return %dr0, %r1 : tensor<2x2xf64>, tensor<2xf32>
}
