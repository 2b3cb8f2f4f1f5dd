// ---- Exact numbers ----

constexpr uint32_t LIMB = 1000000000;

// A decimal of any length, at least 0: the sum of limbs[i] * LIMB^(shift + i). Zero has no limbs.
struct Number {
    vector<uint32_t> limbs;
    long shift = 0;

    bool is_zero() const { return limbs.empty(); }
    long top() const { return shift + long(limbs.size()); }
    uint64_t at(long place) const { return place >= shift && place < top() ? limbs[place - shift] : 0; }
};

Number trimmed(Number x) {
    while (!x.is_zero() && x.limbs.back() == 0) x.limbs.pop_back();
    return x;
}

// digits * 10^exponent
Number decimal(string digits, long exponent = 0) {
    long padding = (exponent % 9 + 9) % 9;
    digits.append(padding, '0');
    Number x{{}, (exponent - padding) / 9};
    for (long stop = digits.size(); stop > 0; stop -= 9) {
        long first = max(0L, stop - 9);
        x.limbs.push_back(stoul(digits.substr(first, stop - first)));
    }
    return trimmed(x);
}

const Number ONE = decimal("1");

bool operator<(const Number& a, const Number& b) {
    for (long place = max(a.top(), b.top()) - 1; place >= min(a.shift, b.shift); place--)
        if (a.at(place) != b.at(place)) return a.at(place) < b.at(place);
    return false;
}

Number operator+(const Number& a, const Number& b) {
    Number sum{{}, min(a.shift, b.shift)};
    uint64_t carry = 0;
    for (long place = sum.shift; place <= max(a.top(), b.top()); place++) {
        carry += a.at(place) + b.at(place);
        sum.limbs.push_back(carry % LIMB);
        carry /= LIMB;
    }
    return trimmed(sum);
}

Number operator*(const Number& a, const Number& b) {
    Number product{vector<uint32_t>(a.limbs.size() + b.limbs.size()), a.shift + b.shift};
    for (size_t i = 0; i < a.limbs.size(); i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j < b.limbs.size(); j++) {
            carry += product.limbs[i + j] + uint64_t(a.limbs[i]) * b.limbs[j];
            product.limbs[i + j] = carry % LIMB;
            carry /= LIMB;
        }
        product.limbs[i + b.limbs.size()] = carry;
    }
    return trimmed(product);
}

// The leading limbs of x: a lower bound on it, or with `up` an upper one.
Number rounded(const Number& x, long limbs, bool up) {
    long dropped = long(x.limbs.size()) - limbs;
    if (dropped <= 0) return x;
    Number kept{{x.limbs.begin() + dropped, x.limbs.end()}, x.shift + dropped};
    return up ? kept + Number{{1}, kept.shift} : kept;
}

// A ratio of two products, as the power of each factor. Equal factors above and below the line cancel.
using Ratio = map<Number, long>;

// A bound on the product above the line (side 1) or below it (side -1). With enough limbs it is exact.
Number product(const Ratio& ratio, int side, long limbs, bool up) {
    Number result = ONE;
    for (const auto& [factor, power] : ratio)
        for (long n = 0; n < power * side; n++) result = rounded(result * factor, limbs, up);
    return result;
}

// Whether ratio > e^(p/q), with no factor 0. Bounds on both sides are tightened until they settle it.
// That ends: if p is 0 the bounds become exact, and otherwise e^(p/q) is irrational, and so equals no ratio.
bool exceeds(const Ratio& ratio, const Number& p = {}, const Number& q = ONE) {
    // The series of e^(p/q) up to its nth term is sum / scale, and that term is term / scale.
    Number sum = ONE, term = ONE, scale = ONE;
    long n = 0;
    for (long limbs = 4;; limbs *= 2) {
        // Once p/q < n/2, each term is less than half of the one before, so all that follow add less than the last.
        while (!p.is_zero() && (n < limbs || !(p + p < q * decimal(to_string(n))))) {
            Number divisor = q * decimal(to_string(++n));
            term = term * p;
            sum = sum * divisor + term;
            scale = scale * divisor;
        }
        Number most = p.is_zero() ? sum : sum + term;
        if (product(ratio, -1, limbs, true) * most < product(ratio, 1, limbs, false) * scale) return true;
        if (!(product(ratio, -1, limbs, false) * sum < product(ratio, 1, limbs, true) * scale)) return false;
    }
}
