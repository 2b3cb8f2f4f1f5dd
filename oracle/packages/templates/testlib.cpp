// A file's text, without a UTF-8 byte order mark. A missing file is empty.
istringstream text_of(const string& name) {
    ostringstream content;
    content << ifstream(name, ios::binary).rdbuf();
    string text = content.str();
    return istringstream(text.rfind("\xEF\xBB\xBF", 0) == 0 ? text.substr(3) : text);
}

int main(int argc, char** argv) {
    vector<string> files;
    for (int index = 1; index < argc; index++) {
        string word = argv[index];
        if (word == "--testset" || word == "--group") index++;  // testlib's callers pass these, each with a value
        else files.push_back(word);
    }
    bool as_xml = files.size() == 5 && (files[4] == "-appes" || files[4] == "-APPES");
    if (files.size() != 3 && files.size() != 4 && !as_xml) {
        cerr << line_for({FAIL, "usage: checker INPUT OUTPUT ANSWER [REPORT [-appes]]"});
        return FAIL;
    }
    istringstream output = text_of(files[1]), answer = text_of(files[2]);
    Verdict verdict = check(files[0], output, &answer);
    if (files.size() == 3) {
        cerr << line_for(verdict);
        return verdict.status;
    }
    ofstream report(files[3]);
    if (as_xml) {  // no message quotes the output, so none needs escaping
        const string outcomes[] = {"accepted", "wrong-answer", "presentation-error", "fail"};
        report << R"(<?xml version="1.0" encoding="windows-1251"?><result outcome = ")" << outcomes[verdict.status]
               << "\">" << verdict.message << "</result>\n";
    } else {
        report << verdict.message;
    }
    return report.flush() ? verdict.status : FAIL;
}
