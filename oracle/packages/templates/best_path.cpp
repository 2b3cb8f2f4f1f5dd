// ---- The best path ----

using Path = vector<long>;  // a state for each step, counted from 0

// The factors of a path's weight.
class Weights {
    const Case& c;
    const Table &transition, &emitted;
    vector<Number> start, end;

  public:
    explicit Weights(const Case& c)
        : c(c),
          transition(c.tables.at("transition")),
          emitted(c.tables.at(c.observations.empty() ? "likelihoods" : "emission")),
          start(c.states(), ONE),
          end(c.states(), ONE) {
        if (START_IS_FIRST_ROW) start = transition[0];
        if (c.tables.count("start")) start = c.tables.at("start")[0];
        if (c.tables.count("end")) end = c.tables.at("end")[0];
    }

    const Number& move(long from, long to) const { return transition[from][to]; }

    // Of being in a state at a step.
    Number visit(long step, long state) const {
        Number weight = c.observations.empty() ? emitted[step][state] : emitted[state][c.observations[step]];
        if (step == 0) weight = weight * start[state];
        if (step == c.steps() - 1) weight = weight * end[state];
        return weight;
    }

    // Multiplies a ratio by a path's weight (power 1), or divides it (power -1).
    void apply(Ratio& ratio, const Path& path, int power) const {
        for (long step = 0; step < c.steps(); step++) {
            ratio[visit(step, path[step])] += power;
            if (step > 0) ratio[move(path[step - 1], path[step])] += power;
        }
    }
};

// Within a few epsilons * (|log| + 100) of the truth.
long double rough_log(const Number& x) {
    if (x.is_zero()) return -INFINITY;
    long double leading = 0;
    for (long place = x.top() - 1; place >= x.top() - 4; place--) leading = leading * LIMB + x.at(place);
    return logl(leading) + (x.top() - 4) * logl(LIMB);
}

// The optimal path that the tie rule picks, or an empty one if no path is possible.
//
// This is Viterbi's algorithm, in rounds that end at the step which the rule compares first. Sums of logs rule out
// only what is behind by more than they can be wrong. Every closer call is made by `exceeds`, exactly.
Path best_path(const Case& c) {
    const Weights weights(c);
    const long T = c.steps(), K = c.states();
    auto step_of = [&](long round) { return TIE_FROM_END ? round : T - 1 - round; };
    auto move = [&](long state, long earlier) -> const Number& {
        return TIE_FROM_END ? weights.move(earlier, state) : weights.move(state, earlier);
    };
    long double largest_log = 0;
    auto log_of = [&](const Number& x) {
        long double log = rough_log(x);
        if (!x.is_zero()) largest_log = max(largest_log, fabsl(log));
        return log;
    };

    // For each round and state: the state, one round earlier, of the best partial path that ends there.
    vector<vector<int>> pointers(T, vector<int>(K));

    // Of the partial paths that end in a round, the best once each is multiplied by last(its state); or else -1.
    auto choose = [&](long round, const vector<long double>& logs, auto last, bool prefer_greatest) {
        long double best = *max_element(logs.begin(), logs.end());
        if (best == -INFINITY) return -1L;
        // Adding n logs of size L is off by under n * n * L half-epsilons, and each log by a few epsilons * L.
        long double n = 2 * round + 2, slack = (n + 20) * n * (largest_log + 100) * LDBL_EPSILON;
        auto is_better = [&](long a, long b) {
            Ratio ratio;
            ratio[last(a)]++, ratio[last(b)]--;
            for (long r = round; a != b; r--) {  // until the two paths merge
                ratio[weights.visit(step_of(r), a)]++, ratio[weights.visit(step_of(r), b)]--;
                if (r == 0) break;
                ratio[move(a, pointers[r][a])]++, ratio[move(b, pointers[r][b])]--;
                a = pointers[r][a], b = pointers[r][b];
            }
            return exceeds(ratio);
        };
        long chosen = -1;
        for (long turn = 0; turn < K; turn++) {
            long state = prefer_greatest ? K - 1 - turn : turn;
            if (logs[state] >= best - slack && (chosen < 0 || is_better(state, chosen))) chosen = state;
        }
        return chosen;
    };

    vector<vector<long double>> move_logs(K);
    for (long state = 0; state < K; state++)
        for (long earlier = 0; earlier < K; earlier++) move_logs[state].push_back(log_of(move(state, earlier)));

    vector<long double> logs(K), arriving(K);
    for (long round = 0; round < T; round++) {
        const vector<long double> before = logs;
        for (long state = 0; state < K; state++) {
            logs[state] = log_of(weights.visit(step_of(round), state));
            if (round == 0) continue;
            for (long earlier = 0; earlier < K; earlier++) arriving[earlier] = before[earlier] + move_logs[state][earlier];
            long chosen = choose(round - 1, arriving, [&](long earlier) { return move(state, earlier); }, GREATEST_LATER);
            pointers[round][state] = chosen;
            logs[state] += chosen < 0 ? -INFINITY : arriving[chosen];
        }
    }

    long state = choose(T - 1, logs, [](long) { return ONE; }, GREATEST_FIRST);
    if (state < 0) return {};
    Path path(T);
    for (long round = T - 1; round >= 0; round--) {
        path[step_of(round)] = state;
        state = pointers[round][state];
    }
    return path;
}

// If no path is possible then all of them tie, and the rule picks this one.
Path first_of_all(const Case& c) {
    Path path(c.steps(), GREATEST_LATER ? c.states() - 1 : 0);
    (TIE_FROM_END ? path.back() : path.front()) = GREATEST_FIRST ? c.states() - 1 : 0;
    return path;
}
