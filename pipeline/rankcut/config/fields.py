"""The types of config values. YAML hands over plain text, and each field decides what that text means."""

import codecs
import re
import unicodedata
from collections.abc import Callable
from contextvars import ContextVar
from datetime import timedelta
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import InitErrorDetails

from rankcut.config import bounds
from rankcut.text.hints import did_you_mean

T = TypeVar("T")
LARGEST = 1e18  # far above any real cost or population, and far below overflow when they are multiplied
# Set while a sealed run's config is read. Its own release accepted it, so a refusal that came later does not apply.
IS_STORED = ContextVar("is_stored", default=False)
LIKE_THOUSANDS = re.compile(r"[-+\N{MINUS SIGN}]?[1-9][0-9]{0,2}\.[0-9]{3}")


class ConfigModel(BaseModel):
    """A mapping in the config."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _suggest_keys(cls, value: Any, handler: ModelWrapValidatorHandler[Any]) -> Any:
        """Only this class knows its keys, so it words the errors about unknown ones."""
        try:
            return handler(value)
        except ValidationError as failure:
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            details: list[InitErrorDetails] = []
            for error in failure.errors():
                detail = InitErrorDetails(type=error["type"], loc=error["loc"], input=error["input"])
                detail["ctx"] = error.get("ctx", {})
                if error["type"] == "extra_forbidden":
                    hint = did_you_mean(str(error["loc"][-1]), keys)
                    detail["type"], detail["ctx"] = "value_error", {"error": f"is not a known key. {hint}"}
                details.append(detail)
            raise ValidationError.from_exception_data(cls.__name__, details) from None


def _number(value: Any) -> float:
    text = str(value).strip().replace("\N{MINUS SIGN}", "-")
    try:
        # Decimal keeps 57% equal to 0.57; dividing a float by 100 does not.
        number = float(Decimal(text[:-1]).scaleb(-2) if text.endswith("%") else Decimal(text))
    except (InvalidOperation, ArithmeticError, ValueError):
        hint = " Write a decimal point and no thousands separator, as in 12500.5." if re.search(r"\d", text) else ""
        raise ValueError(f"is {shown(value)}, but must be a number.{hint}") from None
    if not abs(number) < float("inf"):
        raise ValueError(f"is {text}, but must be a finite number.")
    return number + 0.0


def _no_percent(value: Any) -> Any:
    if str(value).strip().endswith("%"):
        raise ValueError(f"is {value}, but must be a number of cases, not a share.")
    return value


def _not_thousands(value: Any) -> Any:
    """In much of Europe 3.000 is three thousand."""
    if isinstance(value, str) and LIKE_THOUSANDS.fullmatch(text := value.strip()) and not IS_STORED.get():
        decimal = text.rstrip("0").rstrip(".") if text.endswith("0") else f"{text}0"
        raise ValueError(
            f"is {text}, where the point could mark thousands or decimals. "
            f"Write {text.replace('.', '')} for thousands, or {decimal} for decimals."
        )
    return value


def _within(accepts: Callable[[float], bool], demand: str) -> AfterValidator:
    def check(number: float) -> float:
        if not accepts(number):
            percent = "between 0 and 1" in demand and 1 < number < 100
            hint = f" For {number:g}%, write {number / 100:g} or {number:g}%." if percent else ""
            raise ValueError(f"is {number:g}, but must {demand}.{hint}")
        return number

    return AfterValidator(check)


def _text(value: Any) -> str:
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"is {shown(value)}, but must be text. Put it in quotes if it holds a colon or brackets.")
    text = "" if value is None else str(value).strip()
    if not text:
        raise ValueError("is empty, but must have a value. If the value is null or starts with #, put it in quotes.")
    if re.search("[\x00\ud800-\udfff]", text):
        raise ValueError("holds a character that is not text. Remove it.")
    return text


def _name(text: str) -> str:
    if len(text) > bounds.NAME_LENGTH:
        raise ValueError(f"has {len(text)} characters, but the limit for a name is {bounds.NAME_LENGTH}.")
    return " ".join(unicodedata.normalize("NFC", text).split())


def _duration(value: Any) -> timedelta:
    units = "s|seconds?|min|minutes?|h|hours?|d|days?|w|weeks?"
    if not (match := re.fullmatch(rf"(\d{{1,5}}) *({units})", str(value).strip().lower())):
        raise ValueError(
            f"is {shown(value)}, but must be a length of time such as '30 minutes', '36 hours' or '7 days'."
        )
    return int(match[1]) * timedelta(seconds={"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}[match[2][0]])


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise ValueError(f"is {name!r}, but must be a text encoding such as utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(name).name


def matching(pattern: str, demand: str, *, secret: bool = False) -> AfterValidator:
    """Accept only text of this pattern. A `secret` is not repeated in the message."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"must be {demand}." if secret else f"is {text!r}, but must be {demand}.")
        return text

    return AfterValidator(check)


def split_mailbox(text: str) -> tuple[str, str]:
    """The name, if any, and the address of `Model Risk <reports@example.org>`."""
    name, _, address = text.rpartition("<")
    return name.strip().strip('"'), address.removesuffix(">")


def shown(value: Any) -> str:
    """A value as an error message names it."""
    if value is None:
        return "empty"
    return "a mapping" if isinstance(value, dict) else "a list" if isinstance(value, list) else repr(value)[:80]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _observed(value: Any) -> Any:
    return None if _lower(value) == "observed" else value


_NUMBER_SCHEMA = WithJsonSchema({"type": ["number", "string"], "pattern": r"^[-+0-9._eE]+ ?%?$"})

Number = Annotated[float, BeforeValidator(_number), _NUMBER_SCHEMA]
Bounded = Annotated[Number, _within(lambda x: abs(x) <= LARGEST, f"lie within ±{LARGEST:g}")]
Money = Annotated[Bounded, BeforeValidator(_not_thousands)]
Positive = Annotated[Bounded, _within(lambda x: x > 0, "be above 0")]
Population = Annotated[Positive, BeforeValidator(_not_thousands), BeforeValidator(_no_percent)]
Capacity = Annotated[Money, _within(lambda x: x >= 0, "not be negative"), BeforeValidator(_no_percent)]
Share = Annotated[Number, _within(lambda x: 0 <= x <= 1, "lie between 0 and 1")]
Correlation = Annotated[Number, _within(lambda x: 0 <= x < 1, "lie between 0 and 1, and be below 1")]
OpenShare = Annotated[Number, _within(lambda x: 1e-12 <= x < 1, "lie between 0 and 1, and be neither")]
Prevalence = Annotated[OpenShare | None, BeforeValidator(_observed), WithJsonSchema({"type": ["number", "string"]})]
Text = Annotated[str, BeforeValidator(_text), WithJsonSchema({"type": ["string", "number", "boolean"]})]
Name = Annotated[Text, AfterValidator(_name)]
Duration = Annotated[timedelta, BeforeValidator(_duration), WithJsonSchema({"type": "string"})]
Encoding = Annotated[Text, AfterValidator(_encoding)]
Variable = Annotated[
    Text, matching(r"[A-Za-z_][A-Za-z0-9_]*", "the name of an environment variable, not its value", secret=True)
]
_ADDRESS = r"[\w.!#$%&'*+/=?^`{|}~-]+@[\w.-]+"
Mailbox = Annotated[
    Text,
    matching(
        rf"{_ADDRESS}|[^<>@=\x00-\x1f\x7f-\x9f\u2028\u2029]*<{_ADDRESS}>",
        "one email address, such as reviewer@example.org",
    ),
]
Address = Annotated[Mailbox, AfterValidator(lambda text: split_mailbox(text)[1])]
Choice = Annotated[T, BeforeValidator(_lower)]
Several = Annotated[
    tuple[T, ...], BeforeValidator(_as_list), Field(json_schema_extra={"x-one-or-several": True})
]  # one value stands for a list of one
ReportPart = Literal[
    "summary", "findings", "data", "ranking", "decision", "calibration", "stability", "outlook", "assumptions"
]
