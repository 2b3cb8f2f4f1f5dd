/* Floats with an exponent of their own. A wide array is K mantissas and then K exponents. */
#pragma once
#include "../kernels/common.h"

#define NOTHING -0x1p60
#define LOG2_E 1.4426950408889634
#define DROPPED -400

INLINE uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE double from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* These two do the work of ldexp and frexp in a way that can be vectorised. Both use the fact that the low bits of
   2^52 + n are the whole number n. */

/* 2^exponent for a whole exponent of at most 0, or 0 if that is below `lowest`. */
INLINE double power_of_two(double exponent, double lowest) {
    uint64_t mask = -(uint64_t)(exponent >= lowest);
    return from_bits((bits_of(exponent + (0x1p52 + 1023)) << 52) & mask);
}

/* Stores value × 2^exponent in a wide array. The value is 0 or a normal float. */
INLINE void put(double *wide, Index K, Index i, double value, double exponent) {
    uint64_t bits = bits_of(value), mask = -(uint64_t)(value > 0);
    double whole = exponent + (from_bits(bits >> 52 | bits_of(0x1p52)) - (0x1p52 + 1022));
    wide[i] = from_bits(((bits & 0xFFFFFFFFFFFFF) | bits_of(0.5)) & mask);
    wide[K + i] = from_bits((bits_of(whole) & mask) | (bits_of(NOTHING) & ~mask));
}
