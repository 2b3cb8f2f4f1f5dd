int main() {
    string between;
    for (const Case& c : read_cases(Tokens(cin))) {
        Path path = best_path(c);
        if (path.empty() && NO_PATH.empty()) path = first_of_all(c);
        cout << between << (path.empty() ? NO_PATH : "");
        for (size_t step = 0; step < path.size(); step++) cout << (step ? " " : "") << path[step] + BASE;
        cout << "\n";
        between = BETWEEN_CASES;
    }
}
