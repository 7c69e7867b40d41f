"""What the outlook loses for privacy: any figure that rests on some of the withheld periods and not on the others."""

from dataclasses import replace

from rankcut.assumptions.declarations import SectionResult
from rankcut.privacy.withheld import Withheld, blanked
from rankcut.sections.outlook.analysis import assumption_tests
from rankcut.sections.outlook.records import Outlook, OutlookBackTest


def withhold(result: SectionResult[Outlook], withheld: Withheld) -> SectionResult[Outlook]:
    outlook = result.record
    update = {
        "periods": [blanked(each) if withheld.hides_period(each.period) else each for each in outlook.periods],
        "rules": [blanked(each) if withheld.hides_period(each.period) else each for each in outlook.rules],
        "back_tests": [blanked(test) if _hides(test, outlook, withheld) else test for test in outlook.back_tests],
    }
    outlook = outlook.model_copy(update=update)
    return replace(result, record=outlook, tested=assumption_tests(outlook))


def _hides(test: OutlookBackTest, outlook: Outlook, withheld: Withheld) -> bool:
    """Its expected value describes the periods before the first that was held out."""
    first = min(other.period for other in outlook.back_tests)
    return withheld.hides_period(test.period) or (not outlook.reference_sample and withheld.hides_periods(first))
