int main(int argc, char** argv) {
    if (argc < 4) {
        cerr << "usage: checker INPUT ANSWER FEEDBACK_DIR < OUTPUT\n";
        return 2;
    }
    Verdict verdict = check(argv[1], cin, nullptr);
    ofstream(string(argv[3]) + "/judgemessage.txt") << line_for(verdict);
    if (verdict.status == FAIL) return 2;
    return verdict.status == OK ? 42 : 43;
}
