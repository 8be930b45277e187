// The energy of a spring, with every argument marked for differentiation.
func.func private @energy(%stretch: f64, %stiffness: f64, %limit: f64, %history: memref<?xf64>) -> f64 {
  %first = arith.constant 0 : index
  %zero = arith.constant 0.0 : f64
  %peak = memref.load %history[%first] : memref<?xf64>
  %broken = arith.cmpf ogt, %peak, %limit : f64
  %force = arith.mulf %stiffness, %stretch : f64
  %work = arith.mulf %force, %stretch : f64
  %result = arith.select %broken, %zero, %work : f64
  return %result : f64
}

func.func @gradient(%x: f64, %k: f64, %limit: f64, %history: memref<?xf64>, %dhistory: memref<?xf64>,
                    %seed: f64) -> (f64, f64) {
  %e, %dx, %dk, %dlimit = enzyme.autodiff @energy(%x, %k, %limit, %history, %dhistory, %seed) <{
    activity = [#enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_active>,
                #enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_dup>],
    ret_activity = [#enzyme.activity<enzyme_active>]
  }> : (f64, f64, f64, memref<?xf64>, memref<?xf64>, f64) -> (f64, f64, f64, f64)
  return %dx, %dk : f64, f64
}
