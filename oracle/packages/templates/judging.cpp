// ---- Judging ----

enum Status { OK, WRONG_ANSWER, PRESENTATION_ERROR, FAIL };  // testlib's exit statuses

struct Verdict {
    Status status;
    string message;
};

// With no plus sign or leading zero.
bool is_plain_integer(const string& token) {
    string digits = token.substr(token[0] == '-');
    return token == "0" || (is_digits(digits) && digits[0] != '0' && digits.size() <= 18);
}

// A path for each case, which is empty where the output says NO_PATH. Throws if the output has another form.
vector<Path> read_paths(Tokens output, const vector<Case>& cases) {
    vector<Path> paths(cases.size());
    for (size_t index = 0; index < cases.size(); index++) {
        if (output.next_is(NO_PATH)) {
            output.skip();
            continue;
        }
        string what = "a state of case " + to_string(index + 1);
        for (long step = 0; step < cases[index].steps(); step++, output.skip()) {
            if (!is_plain_integer(output.peek(what))) output.expected(what);
            paths[index].push_back(stoll(output.peek(what)) - BASE);
        }
    }
    if (!output.at_end()) output.expected("the end of the output");
    return paths;
}

// What is wrong with a path; empty if nothing is.
string fault_of(const Path& path, const Case& c, const Path& best) {
    for (long state : path)
        if (state < 0 || state >= c.states()) return to_string(state + BASE) + " is no state";
    if (path == best) return "";
    if (path.empty()) return "a path is possible";
    if (best.empty()) {
        if (!NO_PATH.empty()) return "no path is possible, so the answer is " + NO_PATH;
        return TIE_IS_DEMANDED && path != first_of_all(c) ? "all paths tie at 0, and the rule picks another" : "";
    }
    const Weights weights(c);
    Ratio ratio;  // best / path
    weights.apply(ratio, best, 1);
    weights.apply(ratio, path, -1);
    if (ratio.count(Number{})) return "the path has probability 0";
    if (exceeds(ratio, decimal(TOLERANCE_P), decimal(TOLERANCE_Q))) return "another path is more probable";
    return TIE_IS_DEMANDED ? "the path ties for best, but the rule picks another" : "";
}

Verdict judge(istream& output, const vector<Case>& cases, const vector<Path>& best) {
    vector<Path> paths;
    try {
        paths = read_paths(Tokens(output), cases);
    } catch (const runtime_error& error) {
        return {PRESENTATION_ERROR, error.what()};
    }
    for (size_t index = 0; index < cases.size(); index++) {
        string fault = fault_of(paths[index], cases[index], best[index]);
        if (!fault.empty()) return {WRONG_ANSWER, "case " + to_string(index + 1) + ": " + fault};
    }
    return {OK, to_string(cases.size()) + (cases.size() == 1 ? " case" : " cases")};
}

// With no `answer`, the jury's own is not checked.
Verdict check(const string& input_name, istream& output, istream* answer) {
    try {
        ifstream input(input_name);
        if (!input) return {FAIL, "the input cannot be read"};
        vector<Case> cases = read_cases(Tokens(input));
        vector<Path> best;
        for (const Case& c : cases) best.push_back(best_path(c));
        if (answer) {
            Verdict of_jury = judge(*answer, cases, best);
            if (of_jury.status != OK) return {FAIL, "the jury's answer does not pass: " + of_jury.message};
        }
        return judge(output, cases, best);
    } catch (const exception& error) {
        return {FAIL, string("the input: ") + error.what()};
    }
}

string line_for(const Verdict& verdict) {
    const string prefixes[] = {"ok ", "wrong answer ", "wrong output format ", "FAIL "};
    return prefixes[verdict.status] + verdict.message + "\n";
}
