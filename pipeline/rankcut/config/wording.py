"""`report.terms` and `report.locale`."""

from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BeforeValidator

from rankcut.config.fields import ConfigModel, Name, Text, shown
from rankcut.text.messages import Term


def _two_forms(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"is {shown(value)}, but must be a singular and a plural, such as [policy, policies].")
    return value


def _known_locale(name: str) -> str:
    from rankcut.text.locales import canonical_name

    if not (known := canonical_name(name)):
        raise ValueError(f"is {shown(name)}, but must be a locale such as en_GB, de_DE or fr_CH.")
    return known


Noun = Annotated[list[Name], BeforeValidator(_two_forms)]
LocaleName = Annotated[Text, AfterValidator(_known_locale)]


class TermsConfig(ConfigModel):
    case: Noun | None = None
    """What one row is, as a singular and a plural, such as `[policy, policies]`."""
    event: Noun | None = None
    """A case with the outcome that the models predict, such as `[lapse, lapses]`."""
    non_event: Noun | None = None
    """Any other case, such as `[renewal, renewals]`. The default puts "non-" before the event's noun."""
    unknown_case: Noun | None = None
    """A case whose outcome will never be known, such as `[rejected applicant, rejected applicants]`."""

    @property
    def stated(self) -> dict[Term, list[str]]:
        return {term: forms for term in get_args(Term) if (forms := getattr(self, term))}
