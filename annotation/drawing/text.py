"""Prepares a text for drawing: its clusters, each with a font and a direction. What cannot be is refused."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import regex
from PIL import features

from annotation.core.errors import BadInput
from annotation.drawing import bidi
from annotation.drawing.fonts import Face, Fonts

MOST_CHARACTERS = 10_000
CAN_SHAPE = bool(features.check("raqm"))
_UNDRAWABLE = regex.compile(r"[\p{Cc}\u202a-\u202e\u2066-\u2069]")
_NEEDS_SHAPING = regex.compile(
    r"[^\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}\p{Georgian}\p{Han}\p{Hiragana}\p{Katakana}\p{Common}가-힣]"
    r"|[\p{M}\p{Cf}\p{Bidi_Class=AL}\p{Emoji_Modifier}\p{Regional_Indicator}]"
)
_VISIBLE = regex.compile(r"[^\s\p{Default_Ignorable_Code_Point}]")


class Cluster(NamedTuple):
    """What a reader takes for one character."""

    text: str
    face: Face
    level: int


@dataclass(frozen=True)
class Paragraph:
    clusters: list[Cluster]
    right_to_left: bool


@dataclass(frozen=True)
class Text:
    """`language` is set where it decides the shapes of characters."""

    paragraphs: list[Paragraph]
    language: str | None

    @property
    def faces(self) -> set[Face]:
        return {cluster.face for paragraph in self.paragraphs for cluster in paragraph.clusters}


def prepare(text: str, fonts: Fonts, language: str = "", *, can_shape: bool = CAN_SHAPE) -> Text:
    if len(text) > MOST_CHARACTERS:
        raise BadInput(f"The text has more than {MOST_CHARACTERS:,} characters. Shorten it.")
    if not _VISIBLE.search(text):
        raise BadInput("The text has no visible character. Fill it in.")
    paragraphs = []
    for line in unicodedata.normalize("NFC", text).strip().expandtabs(4).splitlines():
        if found := _UNDRAWABLE.search(line):
            raise BadInput(f"The control character U+{ord(found[0]):04X} cannot be drawn. Remove it.")
        if not can_shape and (found := _NEEDS_SHAPING.search(line)):
            raise BadInput(
                f"{found[0]!r} needs text shaping, which Pillow lacks here. Install FriBiDi "
                "(on Debian and Ubuntu, libfribidi0; with Homebrew, fribidi)."
            )
        clusters = regex.findall(r"\X", line)
        base, levels = bidi.levels(clusters)
        paragraphs.append(Paragraph(list(map(Cluster, clusters, fonts.faces(clusters), levels)), bool(base)))
    return Text(paragraphs, _han_language(text, language) if can_shape else None)


def _han_language(text: str, language: str) -> str | None:
    """Chinese, Japanese and Korean print some of the same characters differently."""
    if not regex.search(r"\p{Han}", text):
        return None
    for tag, names, letters in (
        ("ja", r"^ja", r"[\p{Hiragana}\p{Katakana}]"),
        ("ko", r"^ko", r"\p{Hangul}"),
        ("zh-Hant", r"traditional|hant|\b(?:tw|hk)\b|cantonese", r"\p{Bopomofo}"),
    ):
        if regex.search(names, language, regex.I) or regex.search(letters, text):
            return tag
    return "zh-Hans"
