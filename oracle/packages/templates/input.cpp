// ---- Reading the input ----

using Table = vector<vector<Number>>;

// Percents stay as they are written, and a missing start or end is all ones. Every path is scaled alike by that.
struct Case {
    map<string, long> sizes;    // T, K and M
    map<string, Table> tables;  // as the input has them; start and end have one row
    vector<long> observations;  // counted from 0
    long first_line = 0;

    long steps() const { return sizes.at("T"); }
    long states() const { return sizes.at("K"); }
};

bool is_digits(const string& text) {
    return !text.empty() && text.find_first_not_of("0123456789") == string::npos;
}

string without_plus(const string& text) { return text.substr(text.rfind('+', 0) == 0); }

// A text's tokens, in order. Anything unexpected throws.
class Tokens {
    vector<pair<string, long>> tokens;  // each with its line
    size_t next = 0;

  public:
    explicit Tokens(istream& text) {
        long number = 1;
        for (string line; getline(text, line); number++) {
            istringstream words(line);
            for (string word; words >> word;) tokens.emplace_back(word, number);
        }
    }

    bool at_end() const { return next == tokens.size(); }
    bool next_is(const string& token) const { return !at_end() && tokens[next].first == token; }
    long line() const { return at_end() ? 0 : tokens[next].second; }
    bool at_line_start() const { return !at_end() && (next == 0 || tokens[next - 1].second < line()); }

    [[noreturn]] void expected(const string& what) const {
        throw runtime_error((at_end() ? "at the end" : "line " + to_string(line())) + ": expected " + what);
    }

    const string& peek(const string& what) const {
        if (at_end()) expected(what);
        return tokens[next].first;
    }

    void skip() { next++; }

    void expect(const string& token) {
        if (!next_is(token)) expected(token);
        skip();
    }

    long integer(const string& what, long least) {
        string digits = without_plus(peek(what));
        if (!is_digits(digits) || digits.size() > 18 || stoll(digits) < least) expected(what);
        skip();
        return stoll(digits);
    }

    // Such as 12, 0.25, .25 or 2.5e-1.
    Number weight(const string& what) {
        string text = without_plus(peek(what));
        size_t e = text.find_first_of("eE");
        string digits = text.substr(0, e), power = e == string::npos ? "0" : text.substr(e + 1);
        string size = power.rfind('-', 0) == 0 ? power.substr(1) : without_plus(power);
        size_t point = digits.find('.');
        if (point != string::npos) digits.erase(point, 1);
        if (!is_digits(digits) || !is_digits(size) || size.size() > 5) expected(what);
        skip();
        long places = point == string::npos ? 0 : digits.size() - point;
        return decimal(digits, stol(power) - places);
    }
};

Table read_table(Tokens& input, const string& name, const Case& c) {
    long rows = c.states(), columns = c.states();
    if (name == "start" || name == "end") rows = 1;
    if (name == "likelihoods") rows = c.steps();
    if (name == "emission" && c.sizes.count("M")) columns = c.sizes.at("M");
    string what = "a weight of " + name;
    Table table;
    for (long row = 0; row < rows; row++) {
        table.emplace_back();
        for (long column = 0; column < columns; column++) table.back().push_back(input.weight(what));
    }
    return table;
}

Case read_case(Tokens& input) {
    Case c;
    c.first_line = input.line();
    auto observe = [&] { c.observations.push_back(input.integer("an observation", BASE) - BASE); };
    for (const string& field : LAYOUT) {
        if (c.sizes.count(field)) {
            input.expect(to_string(c.sizes[field]));
        } else if (field == "T" || field == "K" || field == "M") {
            c.sizes[field] = input.integer(field + ", at least 1", 1);
        } else if (field == "observations") {
            for (long step = 0; step < c.steps(); step++) observe();
        } else if (field == "observation-line") {
            if (!input.at_line_start()) input.expected("the observations on a line of their own");
            for (long line = input.line(); input.line() == line;) observe();
            c.sizes["T"] = c.observations.size();
        } else if (isalpha(field[0])) {
            c.tables[field] = read_table(input, field, c);
        } else {
            input.expect(field);
        }
    }
    for (long symbol : c.observations)
        if (symbol >= long(c.tables["emission"][0].size()))
            throw runtime_error("the case from line " + to_string(c.first_line) + " observes an unknown symbol");
    return c;
}

// The zeros that end the file may be left out, unless they are demanded.
vector<Case> read_cases(Tokens input, bool demand_zeros = false) {
    vector<Case> cases;
    if (IS_COUNTED) {
        for (long left = input.integer("the number of cases", 1); left > 0; left--) cases.push_back(read_case(input));
    } else {
        do cases.push_back(read_case(input));
        while (!input.at_end() && !(FINAL_ZEROS && input.next_is("0")));
    }
    if (demand_zeros || !input.at_end())
        for (int zero = 0; zero < FINAL_ZEROS; zero++) input.expect("0");
    if (!input.at_end()) input.expected("the end of the file");
    return cases;
}
