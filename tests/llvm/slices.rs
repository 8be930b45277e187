// Slices, and bounds checks that may panic.
extern "C" {
    static enzyme_dup: i32;
    fn __enzyme_autodiff(function: *const (), ...) -> f64;
}

fn gated(x: &[f64], gates: &[f64], limit: f64) -> f64 {
    let (mut sum, mut i) = (0.0, 0);
    while i < x.len() {
        if gates[i] > limit {
            sum += x[i] * x[i];
        }
        i += 1;
    }
    sum
}

#[no_mangle]
pub unsafe fn site(x: *mut f64, dx: *mut f64, g: *mut f64, dg: *mut f64, n: usize) -> f64 {
    // site: dup, const, dup>const, const, active>const ; active
    __enzyme_autodiff(gated as *const (), enzyme_dup, x, dx, n, g, dg, n, 0.5)
}
