// The polar SVD returns four arrays of numbers, then a status code that has no derivative.
// expect: args = dup, const ; rets = dup, const
// expect-no-warning
func.func private @f(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<f32>) {
  %first:5 = stablehlo.custom_call @cusolver_gesvdp_ffi(%a) : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<i32>)
  %second:5 = stablehlo.custom_call @cusolver_gesvdp_ffi(%b) : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<i32>)
  %bits = stablehlo.bitcast_convert %second#4 : (tensor<i32>) -> tensor<f32>
  return %first#3, %bits : tensor<2x2xf64>, tensor<f32>
}

func.func @df(%a: tensor<2x2xf64>, %da: tensor<2x2xf64>, %b: tensor<2x2xf64>, %db: tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<f32>) {
  %r0, %dr0, %r1, %dr1 = enzyme.fwddiff @f(%a, %da, %b, %db) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>]
  }> : (tensor<2x2xf64>, tensor<2x2xf64>, tensor<2x2xf64>, tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2x2xf64>, tensor<f32>, tensor<f32>)
  return %dr0, %r1 : tensor<2x2xf64>, tensor<f32>
}
