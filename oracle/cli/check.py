import click

from hmm_verify.exact import checker

from ..base.errors import CertificateError
from ..base.files import display_name, read_unpacked
from ..base.wording import counted, printable
from ..formats.loading import read_file
from ..judging.path.certificates import check_certificate
from . import console, options, status


@click.command()
@click.argument("certificate")
@click.argument("problem", required=False)
@options.observations
@options.format_name
@options.quiet
def check(certificate: str, problem: str | None, observations: str | None, format_name: str | None, quiet: bool) -> int:
    """Check a certificate, with code that shares nothing with the solver.

    With PROBLEM, also confirm that the certificate is about that file.

    \b
    Example:
      hmm-verify check proof.json weather.in
    """
    if certificate == problem == "-":
        raise click.UsageError("only one of CERTIFICATE and PROBLEM can be standard input")
    content = read_unpacked(certificate)
    problems = None if problem is None else read_file(problem, format_name, observations).problems
    try:
        value = checker.parse(content)
        check_certificate(value if isinstance(value, dict) else None, problems)
    except (checker.Rejected, CertificateError) as reason:
        console.result(console.verdict_styled(f"REJECTED: {printable(str(reason))}\n", accepted=False))
        return status.REJECTED
    rules = ", ".join(dict.fromkeys(case["tie"] for case in value["cases"]))
    about = "" if problem is None else f" of {display_name(problem)}"
    line = (
        f"VERIFIED: in {counted(len(value['cases']), 'case')}{about}, the path is optimal and is the one {rules} picks"
    )
    console.result(console.verdict_styled(line + "\n", accepted=True))
    if problem is None and not quiet:
        console.remark("this is about the problem inside the certificate; give PROBLEM to compare it with a file")
    return status.WELL
