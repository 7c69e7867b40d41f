"""The email for a run: who it is for, what it says and what it attaches."""

from urllib.parse import quote

from rankcut.archive.folders import series_slug
from rankcut.archive.manifest import PDF
from rankcut.archive.stored import SealedRun
from rankcut.config.email import Email
from rankcut.delivery.addresses import distinct
from rankcut.delivery.highlights import first_page_parts
from rankcut.delivery.message import MailContent
from rankcut.sections.results import Results
from rankcut.text.messages import say
from rankcut.text.spelling import day

BREACHES_SHOWN = 20
ATTACHED = {
    "pdf": "The report is attached.",
    "brief": "A brief of the report is attached.",
    "none": "The report is not attached.",
}


def audience(email: Email, results: Results) -> list[str]:
    """Everyone who should get these results, once each."""
    return distinct([*email.to, *email.cc, *(email.on_red if results.red_limit_breached else ())])


def report_mail(email: Email, run: SealedRun, results: Results) -> MailContent:
    report, everyone = results.report, audience(email, results)
    link = _filled_link(email.link, run, results) if email.link else None
    record = [
        f"Run: {run.manifest.run_id}",
        f"SHA-256 of its manifest: {run.digest}",
        "Keep this message: `rankcut verify RUN --digest SHA256` checks a run against it.",
    ]
    with report.worded():
        dated = say("As of {day}.", day=day(report.as_of))
        opening = [report.look.classification, f"{dated} {say(ATTACHED[email.attach])}", report.purpose]
    return MailContent(
        mailbox=email.mailbox,
        to=[address for address in everyone if address in email.to],
        cc=[address for address in everyone if address not in email.to],
        subject=_subject(results),
        sections=[
            (report.title, opening),
            *((part.heading, part.lines) for part in first_page_parts(results, BREACHES_SHOWN)),
            ("The full report", [link]),
            ("For the record", record),
        ],
        link=link,
        pdfs=_attachments(email, run, results),
    )


def _subject(results: Results) -> str:
    finding = "breached" if any(limit.status == "red" for limit in results.limits) else "not assessed"
    return f"Red limit {finding}: {results.report.title}" if results.red_limit_breached else results.report.title


def _filled_link(link: str, run: SealedRun, results: Results) -> str:
    """A report's folder ends in its series id if another report had the plain name first."""
    ending = f"-{run.manifest.series_id}"
    report = series_slug(results.report.series) + (ending if run.folder.resolve().parent.name.endswith(ending) else "")
    return link.format(run=quote(run.manifest.run_id), report=quote(report))


def _attachments(email: Email, run: SealedRun, results: Results) -> dict[str, bytes]:
    if email.attach != "brief":
        return {PDF: run.read(PDF)} if email.attach == "pdf" else {}
    from rankcut.report.documents import draw

    look = results.report.look.model_copy(update={"length": "brief"})
    brief = results.model_copy(update={"report": results.report.model_copy(update={"look": look})})
    return {"brief.pdf": draw(brief, ["pdf"])[PDF]}
