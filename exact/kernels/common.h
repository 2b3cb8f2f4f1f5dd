/* What every C loop assumes and uses. */
#pragma once
#define Py_LIMITED_API 0x030B0000
#include <pyconfig.h>
#ifdef Py_GIL_DISABLED /* free-threaded Python has no limited API */
#undef Py_LIMITED_API
#endif
#include <Python.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

/* The proofs need IEEE doubles. A failed build leaves the NumPy kernel in use. */
#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || __FINITE_MATH_ONLY__ || FLT_EVAL_METHOD == 2
#error "this kernel needs strict IEEE 754 double arithmetic"
#endif

#ifdef _MSC_VER
#pragma fp_contract(off) /* before Visual Studio 2022, /fp:precise may fuse a product and a sum */
#endif

/* Wider vectors are chosen when the module loads, so the build runs on any x86-64. */
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__) && (!defined(__clang__) || __clang_major__ >= 14)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define AS_VECTORS _Pragma("GCC unroll 1") /* for a short loop, which would be unrolled and then not vectorised */
#else
#define AS_VECTORS
#define INLINE static inline
#define restrict __restrict
#endif

#define CAP 1e280 /* as in costs.py */

typedef Py_ssize_t Index;

INLINE double lesser(double a, double b) { return a < b ? a : b; }

INLINE double greater(double a, double b) { return a > b ? a : b; }

/* The least of sign * values. Several minima are kept side by side, since a single one would wait on itself. */
INLINE double least_signed(const double *values, Index count, double sign) {
    enum { LANES = 16 };
    double least = sign * values[0];
    Index done = 1;
    if (count >= 2 * LANES) {
        double lanes[LANES];
        for (int lane = 0; lane < LANES; lane++) lanes[lane] = least;
        for (done = 0; done + LANES <= count; done += LANES) {
            AS_VECTORS
            for (int lane = 0; lane < LANES; lane++) lanes[lane] = lesser(lanes[lane], sign * values[done + lane]);
        }
        for (int lane = 0; lane < LANES; lane++) least = lesser(least, lanes[lane]);
    }
    for (; done < count; done++) least = lesser(least, sign * values[done]);
    return least;
}

INLINE double least_of(const double *values, Index count) { return least_signed(values, count, 1); }

INLINE double greatest_of(const double *values, Index count) { return -least_signed(values, count, -1); }
