"""A plain statement in LaTeX, which says just what the validators hold to. The setter adds the story."""

from hmm_verify.exact.lattice.ties import TieRule

from ..base.number_text import decimal_text
from ..base.wording import counted
from ..formats.layout import LINE_BREAK, SIZES
from .contest import Contest

TITLE = "Most Probable Path"

_FIELDS = {
    **{size: f"${size}$, {meaning}" for size, meaning in SIZES.items()},
    "start": "$K$ weights, for starting in each state",
    "end": "$K$ weights, for ending in each state",
    "transition": "$K$ rows of $K$ weights: row $i$, column $j$ is for a move from state $i$ to state $j$",
    "emission": "$K$ rows of a weight for each symbol: row $i$, column $s$ is for observing symbol $s$ in state $i$",
    "likelihoods": "$T$ rows of $K$ weights: row $t$, column $i$ is for being in state $i$ at step $t$",
    "observations": "$T$ symbols, the one observed at each step",
    "observation-line": "a line of symbols, the one observed at each step; $T$ is how many there are",
}
_STARTS = {
    "given": "",
    "uniform": " Every state is equally likely at the start.",
    "first row": " One step before the first, the model is in its lowest state, so that row of moves is the start.",
}


def statement(contest: Contest) -> str:
    layout, rules = contest.format.layout, contest.format.rules
    fields = [field for field in layout.fields if field != LINE_BREAK]
    items = [f"\\item {_FIELDS.get(field, f'the number ${field}$')}" for field in fields]
    if layout.is_counted:
        cases = "The input begins with the number of cases."
    elif layout.final_zeros:
        cases = (
            f"The input is one or more cases, and then a line with \\texttt{{{' '.join('0' * layout.final_zeros)}}}."
        )
    else:
        cases = "The input is one or more cases, up to the end of the file."
    lines = [
        f"\\problemname{{{TITLE}}}\n",
        "A hidden Markov model is in one of $K$ states at each of $T$ steps. A \\emph{path} is a state for each step.",
        f"Its probability is the product of the weights that it uses.{_STARTS[rules.start]}",
        "Find the most probable path.\n",
        "\\section*{Input}",
        f"{cases} Each case has, in this order:",
        "\\begin{itemize}",
        *items,
        "\\end{itemize}",
        *_promises(contest),
        "\n\\section*{Output}",
        f"For each case, print a line of $T$ states: {demand_text(contest)}.",
    ]
    if rules.no_path:
        word = rules.no_path.replace("_", "\\_")
        lines.append(f"If every path has probability 0, print \\texttt{{{word}}} instead.")
    elif not rules.possible and not rules.positive:
        lines.append("If every path has probability 0, then all are equally probable.")
    return "\n".join(lines) + "\n"


def demand_text(contest: Contest) -> str:
    if contest.policy.tie != "any":
        return f"the most probable path ({_order_text(contest.rule)})"
    if contest.allows_rounding or not contest.tolerance:
        return "any most probable path"
    return (
        f"any path for which the natural log of its probability is within {decimal_text(contest.tolerance)} of the best"
    )


def _order_text(rule: TieRule) -> str:
    first, later = ("greatest" if greatest else "least" for greatest in (rule.greatest_first, rule.greatest_later))
    direction = "from the last step backwards" if rule.from_end else "from the first step"
    if first == later:
        return f"of several, the lexicographically {first}, compared {direction}"
    return f"of several, those with the {first} last state, and of those the {later}, compared {direction}"


def _promises(contest: Contest) -> list[str]:
    layout, rules = contest.format.layout, contest.format.rules
    promises = [f"States and symbols are counted from {layout.base}."]
    if rules.square_emission:
        promises.append("There are $K$ symbols.")
    sizes = {"T": rules.most_steps, "K": rules.most_states, "M": rules.most_symbols}
    if limits := [f"$1 \\le {size} \\le {most}$" for size, most in sizes.items() if most]:
        promises.append(f"The limits are {', '.join(limits)}.")
    if rules.most_cases:
        promises.append(f"A file has at most {counted(rules.most_cases, 'case')}.")
    kind = "percent" if rules.in_percent else "decimal"
    if rules.written_digits is None:
        promises.append("Each weight is an exact decimal, which may have hundreds of places.")
    elif rules.written_digits:
        promises.append(
            f"Each weight is an exact {kind} with at most {counted(rules.written_digits, 'decimal place')}."
        )
    else:
        promises.append("Each weight is a whole percent.")
    if rules.row_sum_error is not None:
        promises.append(
            f"The weights of the starts, and of a state's moves or symbols, sum to {100 if rules.in_percent else 1}."
        )
    if rules.positive:
        promises.append("No weight is 0.")
    if rules.possible:
        promises.append("Some path has a probability above 0.")
    return promises
