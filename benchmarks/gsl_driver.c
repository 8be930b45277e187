/* A caller of much of the GNU Scientific Library's linear algebra and special functions.
   docs/benchmark.md says how it is linked and analyzed. `weights`, `limit` and `unused` reach
   no output. */
#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_sf.h>

static double special(double x, double y, int n) {
  return gsl_sf_bessel_Jnu(x, y) + gsl_sf_bessel_Ynu(x, y) + gsl_sf_bessel_Inu(x, y) +
         gsl_sf_bessel_Knu(x, y) + gsl_sf_bessel_Jn(n, x) + gsl_sf_bessel_Yn(n, x) +
         gsl_sf_bessel_jl(n, x) + gsl_sf_bessel_yl(n, x) + gsl_sf_bessel_In(n, x) +
         gsl_sf_bessel_il_scaled(n, x) + gsl_sf_bessel_kl_scaled(n, x) + gsl_sf_bessel_zero_Jnu(x, n) +
         gsl_sf_hyperg_1F1(x, y, x) + gsl_sf_hyperg_2F1(x, y, x, y) + gsl_sf_hyperg_U(x, y, x) +
         gsl_sf_hyperg_0F1(x, y) + gsl_sf_hyperg_2F1_conj(x, y, x, y) + gsl_sf_hyperg_U_int(n, n, x) +
         gsl_sf_conicalP_0(x, y) + gsl_sf_conicalP_1(x, y) + gsl_sf_conicalP_sph_reg(n, x, y) +
         gsl_sf_conicalP_cyl_reg(n, x, y) + gsl_sf_legendre_H3d(n, x, y) + gsl_sf_legendre_Ql(n, x) +
         gsl_sf_legendre_sphPlm(n, n, x) + gsl_sf_gamma_inc(x, y) + gsl_sf_beta_inc(x, y, x) +
         gsl_sf_fermi_dirac_int(n, x) + gsl_sf_fermi_dirac_half(x) + gsl_sf_fermi_dirac_3half(x) +
         gsl_sf_dilog(x) + gsl_sf_zeta(x) + gsl_sf_eta(x) + gsl_sf_psi_n(n, x) + gsl_sf_Ci(x) +
         gsl_sf_expint_En(n, x) + gsl_sf_airy_Ai(x, 0) + gsl_sf_airy_Bi_deriv(x, 0) +
         gsl_sf_ellint_P(x, y, x, 0) + gsl_sf_ellint_E(x, y, 0) + gsl_sf_debye_3(x) +
         gsl_sf_synchrotron_1(x) + gsl_sf_transport_4(x) + gsl_sf_lambert_W0(x) + gsl_sf_hazard(x) +
         gsl_sf_laguerre_n(n, x, y) + gsl_sf_hermite_func(n, x) + gsl_sf_hermite_zero(n, n) +
         gsl_sf_mathieu_ce(n, x, y) + gsl_sf_mathieu_se(n, x, y) + gsl_sf_mathieu_Mc(1, n, x, y) +
         gsl_sf_mathieu_Ms(1, n, x, y) + gsl_sf_coupling_9j(n, n, n, n, n, n, n, n, n) +
         gsl_sf_hydrogenicR(n, n, x, y) + gsl_sf_gegenpoly_n(n, x, y);
}

double model(int n, const double *entries, const double *right, const double *weights, double x,
             double y, double limit, double unused) {
  gsl_matrix_const_view given = gsl_matrix_const_view_array(entries, n, n);
  gsl_vector_const_view b = gsl_vector_const_view_array(right, n);
  gsl_vector_const_view w = gsl_vector_const_view_array(weights, n);
  gsl_matrix *a = gsl_matrix_alloc(n, n), *m = gsl_matrix_alloc(n, n);
  gsl_matrix *q = gsl_matrix_alloc(n, n), *z = gsl_matrix_alloc(n, n);
  gsl_vector *s = gsl_vector_alloc(n), *t = gsl_vector_alloc(n), *u = gsl_vector_alloc(n);
  gsl_matrix_complex *c = gsl_matrix_complex_alloc(n, n), *d = gsl_matrix_complex_alloc(n, n);
  gsl_vector_complex *e = gsl_vector_complex_alloc(n);
  gsl_permutation *p = gsl_permutation_alloc(n);
  gsl_sf_result f, fp, g, gp;
  double exp_f, exp_g;
  size_t rank;
  int sign;

  gsl_matrix_memcpy(a, &given.matrix);
  gsl_matrix_memcpy(m, &given.matrix);
  gsl_linalg_LU_decomp(a, p, &sign);
  gsl_linalg_LU_solve(a, p, &b.vector, s);
  gsl_linalg_LU_invert(a, p, q);
  gsl_linalg_QR_decomp(a, t);
  gsl_linalg_QR_lssolve(a, t, &b.vector, s, u);
  gsl_linalg_QR_decomp_r(a, q);
  gsl_linalg_COD_decomp(a, t, u, p, &rank, s);
  gsl_linalg_SV_decomp(a, q, t, u);
  gsl_linalg_SV_decomp_jacobi(a, q, t);
  gsl_linalg_cholesky_decomp1(a);
  gsl_linalg_cholesky_invert(a);
  gsl_linalg_mcholesky_decomp(a, p, t);
  gsl_linalg_exponential_ss(a, q, 0);
  gsl_eigen_symmv(a, t, q, gsl_eigen_symmv_alloc(n));
  gsl_eigen_nonsymmv(a, e, c, gsl_eigen_nonsymmv_alloc(n));
  gsl_eigen_genv_QZ(a, m, e, t, c, q, z, gsl_eigen_genv_alloc(n));
  gsl_eigen_genhermv(c, d, t, c, gsl_eigen_genhermv_alloc(n));
  gsl_linalg_complex_LU_decomp(c, p, &sign);
  gsl_linalg_complex_LU_invert(c, p, d);
  gsl_linalg_complex_QR_decomp_r(c, d);
  gsl_linalg_complex_QR_decomp(c, e);
  gsl_linalg_complex_cholesky_invert(c);
  gsl_linalg_LQ_decomp(a, t);
  gsl_linalg_PTLQ_decomp(a, t, p, &sign, u);
  gsl_linalg_QL_decomp(a, t);
  gsl_linalg_SV_decomp_mod(a, m, q, t, u);
  gsl_linalg_ldlt_decomp(a);
  gsl_linalg_pcholesky_decomp(a, p);
  gsl_linalg_pcholesky_invert(a, p, q);
  gsl_linalg_cholesky_band_decomp(a);
  gsl_linalg_HH_solve(a, &b.vector, s);
  gsl_linalg_solve_cyc_tridiag(t, u, u, &b.vector, s);
  gsl_linalg_QR_UU_decomp(a, m, q);
  gsl_eigen_gensymmv(a, m, t, q, gsl_eigen_gensymmv_alloc(n));
  gsl_blas_dsyr2k(CblasUpper, CblasNoTrans, x, a, m, y, q);
  gsl_blas_dsymm(CblasLeft, CblasUpper, x, a, m, y, q);
  gsl_blas_zsymm(CblasLeft, CblasUpper, gsl_vector_complex_get(e, 0), c, c, gsl_vector_complex_get(e, 1), d);
  gsl_blas_zhemm(CblasLeft, CblasUpper, gsl_vector_complex_get(e, 0), c, c, gsl_vector_complex_get(e, 1), d);
  gsl_blas_zher2k(CblasUpper, CblasNoTrans, gsl_vector_complex_get(e, 0), c, c, x, d);
  gsl_blas_zsyr2k(CblasUpper, CblasNoTrans, gsl_vector_complex_get(e, 0), c, c, gsl_vector_complex_get(e, 1), d);
  gsl_sf_legendre_deriv2_array(GSL_SF_LEGENDRE_SPHARM, n, x, t->data, u->data, s->data);
  gsl_matrix_complex_float *h = gsl_matrix_complex_float_calloc(n, n);
  gsl_complex_float one = {{1, 0}};
  gsl_blas_cgemm(CblasNoTrans, CblasNoTrans, one, h, h, one, h);
  gsl_blas_ctrsm(CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, one, h, h);
  gsl_blas_ctrmm(CblasLeft, CblasUpper, CblasNoTrans, CblasUnit, one, h, h);
  gsl_blas_chemm(CblasLeft, CblasUpper, one, h, h, one, h);
  gsl_blas_csymm(CblasLeft, CblasUpper, one, h, h, one, h);
  gsl_blas_cher2k(CblasUpper, CblasNoTrans, one, h, h, 1, h);
  gsl_blas_csyr2k(CblasUpper, CblasNoTrans, one, h, h, one, h);
  gsl_blas_cherk(CblasUpper, CblasNoTrans, 1, h, 1, h);
  gsl_blas_csyrk(CblasUpper, CblasNoTrans, one, h, one, h);
  gsl_sf_coulomb_wave_FG_e(x, y, x, n, &f, &fp, &g, &gp, &exp_f, &exp_g);

  double total = special(x, y, n) + f.val + gsl_blas_dnrm2(s) + gsl_blas_dasum(t);
  return gsl_blas_dnrm2(&w.vector) > limit ? total : -total;
}
