// A tensor keeps its derivative on the way into a buffer and back. The other gives only its size.
// expect: args = dup, const ; rets = dup
// expect-no-warning
func.func private @f(%x: tensor<4xf64>, %y: tensor<?xf64>) -> f64 {
  %zero = arith.constant 0 : index
  %buffer = bufferization.to_buffer %x : tensor<4xf64> to memref<4xf64>
  %copy = bufferization.clone %buffer : memref<4xf64> to memref<4xf64>
  %back = bufferization.to_tensor %copy : memref<4xf64> to tensor<4xf64>
  %index = tensor.dim %y, %zero : tensor<?xf64>
  %r = tensor.extract %back[%index] : tensor<4xf64>
  return %r : f64
}

func.func @df(%x: tensor<4xf64>, %dx: tensor<4xf64>, %y: tensor<?xf64>, %dy: tensor<?xf64>) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (tensor<4xf64>, tensor<4xf64>, tensor<?xf64>, tensor<?xf64>) -> (f64, f64)
  return %dr0 : f64
}
