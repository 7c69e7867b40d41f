"""The back-test's result in words, for the section and for the register of assumptions."""

from rankcut.sections.outlook.records import BackTestVerdict, Outlook, OutlookBackTest
from rankcut.text.messages import say
from rankcut.text.spelling import apart, fixed, listed, percent, quoted

GRAVEST_FIRST: list[BackTestVerdict] = ["contradicted", "not_tested", "too_few", "checked"]


def overall_verdict(outlook: Outlook) -> BackTestVerdict:
    return min((model.verdict for model in outlook.models), key=GRAVEST_FIRST.index)


def back_test_in_words(outlook: Outlook) -> str:
    verdict = overall_verdict(outlook)
    if verdict == "not_tested":
        return say("There are too few periods with outcomes to back-test the outlook.")
    if verdict == "contradicted":
        failed = [test for test in outlook.back_tests if not test.holds]
        return _failure(max(failed, key=lambda test: (not test.withheld, test.period, test.measure == "auc")))
    periods = listed(sorted({test.period for test in outlook.back_tests}))
    if verdict == "checked":
        return say("The outlook passed a back-test on {periods}.", periods=periods)
    return say("The outlook passed a back-test on {periods}, but with too few {events} to show much.", periods=periods)


def _failure(test: OutlookBackTest) -> str:
    about = {"model": quoted(test.model), "period": test.period}
    if test.observed is None or test.expected is None:
        return say("The outlook for {model} would have been wrong about {period}.", **about)
    if test.measure == "auc":
        decimals = apart(test.observed, test.expected)
        message = "The outlook for {model} would have put the AUC of {period} at {expected}. It was {observed}."
        return say(message, expected=fixed(test.expected, decimals), observed=fixed(test.observed, decimals), **about)
    message = "The outlook for {model} would have put the {event} rate of {period} at {expected}. It was {observed}."
    return say(message, expected=percent(test.expected), observed=percent(test.observed), **about)
