// ---- Holding the input to the statement ----

void require(bool holds, const string& otherwise) {
    if (!holds) throw runtime_error(otherwise);
}

// So that any way of reading the file works.
void check_number(const string& token, const string& place) {
    size_t point = token.find('.');
    string whole = token.substr(0, point), places = point == string::npos ? "0" : token.substr(point + 1);
    require(is_digits(whole) && is_digits(places), place + "expected plain decimals, with one space between them");
    require(whole == "0" || whole[0] != '0', place + "a number has a leading zero");
    require(places.size() < 10 || places.back() != '0', place + "a number has a trailing zero past the ninth place");
    require(point == string::npos || MOST_DIGITS != 0, place + "a number is not whole");
}

void check_text(const string& text, const vector<Case>& cases) {
    require(!text.empty() && text.back() == '\n', "the last line has no end");
    set<long> before_cases;
    for (size_t index = 1; index < cases.size(); index++) before_cases.insert(cases[index].first_line - 1);
    istringstream lines(text);
    long number = 1;
    for (string line; getline(lines, line); number++) {
        string place = "line " + to_string(number) + ": ";
        if (line.empty()) {
            require(before_cases.count(number), place + "a blank line may only come between cases");
            continue;
        }
        istringstream words(line + " ");
        for (string word; getline(words, word, ' ');)
            if (word[0] != '-' || !count(LAYOUT.begin(), LAYOUT.end(), word)) check_number(word, place);
    }
}

bool has_allowed_digits(const Number& weight) {
    if (MOST_DIGITS < 0) return true;
    Number scaled = weight * decimal("1", MOST_DIGITS);
    for (long place = scaled.shift; place < 0; place++)
        if (scaled.at(place)) return false;
    return true;
}

void check_case(const Case& c) {
    string place = "the case from line " + to_string(c.first_line) + ": ";
    for (const auto& [size, most] : MOST)
        require(!c.sizes.count(size) || c.sizes.at(size) <= most, place + size + " is over " + to_string(most));
    const Number certain = decimal(IN_PERCENT ? "100" : "1");
    for (const auto& [name, table] : c.tables) {
        for (const auto& row : table) {
            require(all_of(row.begin(), row.end(), has_allowed_digits), place + name + " has too many decimal places");
            if (name == "end" || name == "likelihoods") continue;  // they need not be probabilities
            Number sum;
            for (const Number& weight : row) {
                require(!(certain < weight), place + name + " has a probability above 1");
                require(!POSITIVE || !weight.is_zero(), place + name + " has a zero");
                sum = sum + weight;
            }
            require(!NORMALIZED || !(sum < certain || certain < sum), place + "a row of " + name + " does not sum to 1");
        }
    }
    require(!POSSIBLE || !best_path(c).empty(), place + "no path is possible");
}

int main() {
    try {
        string text(istreambuf_iterator<char>(cin), {});
        istringstream stream(text);
        vector<Case> cases = read_cases(Tokens(stream), true);
        check_text(text, cases);
        require(!MOST.count("cases") || long(cases.size()) <= MOST.at("cases"), "there are too many cases");
        for (const Case& c : cases) check_case(c);
    } catch (const exception& error) {
        cerr << error.what() << "\n";
        return 43;
    }
    return 42;
}
