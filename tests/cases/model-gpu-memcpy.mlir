// gpu.memcpy copies its last operand to the one before, with or without a token in front.
// expect: args = dup, const ; rets = dup
// expect-no-warning
func.func private @f(%x: f64, %y: f64) -> f64 {
  %zero = arith.constant 0 : index
  %host = memref.alloc() : memref<1xf64>
  %back = memref.alloc() : memref<1xf64>
  %device = gpu.alloc () : memref<1xf64>
  memref.store %x, %host[%zero] : memref<1xf64>
  gpu.memcpy %device, %host : memref<1xf64>, memref<1xf64>
  %ready = gpu.wait async
  %done = gpu.memcpy async [%ready] %back, %device : memref<1xf64>, memref<1xf64>
  gpu.wait [%done]
  gpu.printf "%f", %y : f64
  %r = memref.load %back[%zero] : memref<1xf64>
  return %r : f64
}

func.func @df(%x: f64, %dx: f64, %y: f64, %dy: f64) -> f64 {
  %r0, %dr0 = enzyme.fwddiff @f(%x, %dx, %y, %dy) <{
    activity = [#enzyme.activity<enzyme_dup>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_dup>]
  }> : (f64, f64, f64, f64) -> (f64, f64)
  return %dr0 : f64
}
