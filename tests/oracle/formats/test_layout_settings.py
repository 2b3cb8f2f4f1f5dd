"""A layout in a file, and the settings digits<=, possible and no-path=."""

import pytest

USUAL = "K M T start transition emission observations"
POSSIBLE = "2 2 2  .5 .5  .9 .1 .1 .9  1 0 .25 .75  0 1\n"  # 0 1 has 0.0375, and 1 1 has 0.084375
IMPOSSIBLE = "2 2 2  1 0  1 0 0 1  1 0 0 1  0 1\n"


def test_a_layout_in_a_file(cli, write):
    problem = write(POSSIBLE)
    layout = write("\ufeffK M T start\r\ntransition emission observations\r\n", "my layout")
    assert cli("solve", problem, "--format", f"@{layout}").out == "1 1\n"
    assert "absent: cannot be read" in cli("solve", problem, "--format", "@absent").err
    assert "layout: word 2 of the layout" in cli("solve", problem, "--format", f"@{write('K X', 'layout')}").err


@pytest.mark.parametrize(
    ("settings", "text", "fault"),
    [
        ("digits<=2 possible", POSSIBLE, None),
        ("digits<=1", POSSIBLE, "emission has a value that has more than 1 decimal place"),
        ("possible", IMPOSSIBLE, "no path is possible, but one must be"),
        ("percent digits<=1", "1 2 1  100  100  12.5 87.5  0", None),
        ("percent digits<=1", "1 2 1  100  100  12.25 87.75  0", "more than 1 decimal place"),
    ],
)
def test_promises(cli, settings, text, fault):
    result = cli("validate", "--kattis", "--format", f"{USUAL}; {settings}", stdin=text)
    assert result.status == (43 if fault else 42) and (fault or "valid") in result.out


@pytest.mark.parametrize("setting", ["digits<=0", "digits<=x", "no-path=", "no-path=1", "no-path=0", "no-path=[]"])
def test_a_bad_setting(cli, setting):
    result = cli("validate", "--format", f"{USUAL}; {setting}", stdin=POSSIBLE)
    assert result.status == 2 and "word 8 of the layout" in result.err


@pytest.mark.parametrize("word", ["-1", "IMPOSSIBLE"])
@pytest.mark.parametrize("tie", ["any", "lex-max"])
def test_the_word_for_no_path(cli, write, word, tie):
    flags = "--format", f"{USUAL}; no-path={word} tie={tie}"
    problem = write(IMPOSSIBLE + POSSIBLE + IMPOSSIBLE)
    right = f"{word}\n1 1\n{word}\n"
    assert cli("solve", problem, *flags).out == cli("solve", problem, "--all", *flags).out == right
    assert cli("diff", problem, *flags).status == 0
    for output, status in [
        (right, 0),
        (f"1 1\n1 1\n{word}\n", 1),
        (f"{word}\n{word}\n{word}\n", 1),
        (f"{word}\n1 1\n", 2),
        ("1 1\n", 2),
        (f"{word} {word}\n1 1\n{word}\n", 2),
    ]:
        answer = write(output, "output")
        assert cli("judge", "testlib", problem, answer, write(right, "jury"), *flags).status == status, output
        assert cli("diff", problem, answer, *flags).status == min(status, 1), output


def test_the_family_with_no_path(cli):
    flags = "--format", f"{USUAL}; no-path=-1"
    text = cli("generate", "--family", "no-path", "--cases", 5, *flags).out
    assert cli("solve", "-", *flags, stdin=text).out == "-1\n" * 5
    assert cli("diff", "-", "--top", 2, *flags, stdin=text).status == 0
