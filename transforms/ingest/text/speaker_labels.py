"""Tells speakers' labels from speech that looks like one, by the evidence of the whole file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from gift.transforms.ingest.text import speaker_names as names
from gift.transforms.ingest.text.cues import SubtitleCue
from gift.transforms.ingest.text.not_speech import BLANK, BRACKETED, has_words, tidy, without_sounds
from gift.transforms.ingest.text.openings import Opening, find_openings
from gift.transforms.ingest.text.sentences import LONGEST_PAUSE, SENTENCE_END, is_punctuated, starts_in_lower_case

# A clock time, a verse's number and a web address have colons of their own.
_BEFORE_COLON = re.compile(r"([^:：\n]{1,120})(?!(?<=\d):\d|://)[:：]")
_ALONE_ON_LINE = re.compile(r"([^\n\0.,!?…:：]{1,40})(?=\n)")
_MANNER = re.compile(r"(?<=\w), \w+(?:ly|ing)$", re.IGNORECASE)
_SHORT_TITLE = re.compile(r"^\w{2,5}\. ")
_COLON = re.compile(" ?[:：]")
_SENTENCE_BREAK = re.compile(rf"{SENTENCE_END}(?: +\w|(?<=[。！？])\w)|>>")
_LABELLED_THROUGHOUT = 0.75  # The share of cues that open with a label, as a meeting tool's do.
_LEAST_CUES_OF_A_MEETING = 3
_SHORTEST_PHONE_NUMBER = 7
_MOST_WORDS_OF_A_DOUBTFUL_NAME = 2
_ONESELF = ("you", "me")  # What a meeting tool calls whoever saved the file.


class Label(NamedTuple):
    """It lies from `start` to `end` in its cue's text, colon and all. `key` is the same for one person's labels."""

    start: int
    end: int
    key: str


class _Candidate(NamedTuple):
    cue: int
    start: int
    end: int
    name: str
    form: Literal["colon", "brackets", "alone"]
    opening: Opening
    aside: str  # What is in brackets between the name and the colon.
    speech: str  # What follows it.
    opens_cue: bool
    continues: bool = False  # The words before it are an unfinished sentence.

    @property
    def key(self) -> str:
        return names.name_key(self.name)

    @property
    def is_in_capitals(self) -> bool:
        """As its speech is not. `McCOY` counts."""
        name = re.sub(r"\bMa?c", "", self.name)
        return name.isupper() and self.speech != self.speech.upper()

    @property
    def style(self) -> tuple[str, bool]:
        return self.form, self.name.isupper()


def find_labels(cues: Sequence[SubtitleCue]) -> list[list[Label]]:
    """Each cue's labels, in the order of its text. A voice tag is one of no length."""
    candidates = list(_candidates(cues))
    judge = _Judge(cues, candidates)
    labels = [[Label(at, at, names.name_key(name)) for at, name in cue.voices] for cue in cues]
    for candidate in filter(judge.is_label, candidates):
        labels[candidate.cue].append(Label(candidate.start, candidate.end, candidate.key))
    full_names = _full_names([label.key for own in labels for label in own])
    return [[label._replace(key=full_names.get(label.key, label.key)) for label in sorted(own)] for own in labels]


class _Judge:
    """First finds the names that some use of them shows to be speakers', and then judges each use."""

    def __init__(self, cues: Sequence[SubtitleCue], candidates: Sequence[_Candidate]) -> None:
        self._cues = cues
        speech = [without_sounds(cue.text) for cue in cues]
        self._spoken_cues = sum(map(has_words, speech))
        self._common_words = {word for text in speech for word in re.findall(r"\w+", text) if word.islower()}
        self._has_lower_case_sounds = any(sound.islower() for cue in cues for sound in BRACKETED.findall(cue.text))
        self._uses = Counter((one.form, one.key) for one in candidates if not one.continues)
        self._labelled_cues = {one.cue for one in candidates if one.opens_cue and _could_be_name(one)}
        self._usual_form = self._form_throughout(candidates)
        self._speakers = {names.name_key(name) for cue in cues for _, name in cue.voices}
        self._has_several_names = (
            len({one.key for one in candidates if one.form == "colon" and _could_be_name(one)}) > 1
        )
        sure = [one for one in candidates if self._shows_a_speaker(one)]
        styles = {one.style for one in sure}
        self._speakers |= {one.key for one in sure}
        self._speakers |= {one.key for one in candidates if one.style in styles and _could_follow_suit(one)}
        self._speakers |= self._bracketed_speakers([one for one in candidates if one.form == "brackets"])

    def is_label(self, one: _Candidate) -> bool:
        if one.key not in self._speakers:
            return False
        if one.form == "brackets" or self._is_usual(one) or one.is_in_capitals or one.aside:
            return True
        if one.form == "alone":
            return not starts_in_lower_case(one.speech)
        return not (one.continues and starts_in_lower_case(one.speech))

    def _form_throughout(self, candidates: Sequence[_Candidate]) -> str | None:
        openers = [one for one in candidates if one.opens_cue]
        forms = Counter(one.form for one in openers if _could_be_name(one) or one.key in _ONESELF)
        least = max(2, _LABELLED_THROUGHOUT * self._spoken_cues)
        return next((form for form, count in forms.items() if count >= least), None)

    def _is_usual(self, one: _Candidate) -> bool:
        return one.opens_cue and one.form == self._usual_form

    def _recurs(self, one: _Candidate) -> bool:
        return self._uses[one.form, one.key] > 1

    def _shows_a_speaker(self, one: _Candidate) -> bool:
        if one.opening.is_inside or (one.form != "colon" and not one.speech):
            return False
        if names.is_role(one.name) and not one.continues:
            return one.form != "alone" or not starts_in_lower_case(one.speech)
        if one.form == "alone":
            return _could_be_name(one) and (self._is_usual(one) or (one.is_in_capitals and self._recurs(one)))
        return one.form == "colon" and self._colon_shows_a_speaker(one)

    def _colon_shows_a_speaker(self, one: _Candidate) -> bool:
        if names.PRONOUNS.search(f"{one.name} {one.aside}"):
            return True
        if names.is_lead_in(one.name):  # A briefing has QUESTION for a speaker.
            return (one.is_in_capitals or self._is_usual(one)) and self._recurs(one)
        if _SENTENCE_BREAK.search(one.name):  # A title that is not known as one.
            return self._is_usual(one) or self._recurs(one)
        if names.is_clause(one.name):
            if one.is_in_capitals and not one.continues:  # HER MOTHER.
                return self._recurs(one) or len(one.name.split()) <= _MOST_WORDS_OF_A_DOUBTFUL_NAME
            return self._is_usual(one) and (self._recurs(one) or one.key in _ONESELF)
        if self._is_usual(one):
            return _could_be_name(one) and (self._recurs(one) or not names.is_phrase(one.name))
        if not names.has_name_shape(one.name):
            return self._recurs(one) and " " not in one.name and one.opens_cue and _could_be_name(one)
        if one.is_in_capitals:
            return not (one.continues and starts_in_lower_case(one.speech))
        if one.continues:
            return False
        return self._recurs(one) or bool(one.aside) or self._is_likely_once(one)

    def _is_likely_once(self, one: _Candidate) -> bool:
        """For a name that is used once, and written as speech is."""
        if self._cues[one.cue].voices or (one.key in self._common_words and not self._has_several_names):
            return False
        if one.opening.sign:
            return True
        if self._usual_form and self._spoken_cues >= _LEAST_CUES_OF_A_MEETING and not one.opening.opens_line:
            return False
        may_open = one.opening.opens_line or one.cue in self._labelled_cues
        return may_open and not starts_in_lower_case(one.speech)

    def _bracketed_speakers(self, bracketed: Sequence[_Candidate]) -> set[str]:
        """Sounds are bracketed too. But they also stand without speech, and one name alone makes no dialogue."""
        before_speech = Counter(one.key for one in bracketed if one.speech)
        anywhere = Counter(names.name_key(found[1:-1]) for cue in self._cues for found in BRACKETED.findall(cue.text))
        named = [one for one in bracketed if _could_be_name(one) and before_speech[one.key] == anywhere[one.key]]
        keys = {one.key for one in named}
        if len(keys | self._speakers) > 1 and any(self._recurs(one) or self._is_usual(one) for one in named):
            return keys
        return {one.key for one in named if self._has_lower_case_sounds and one.name.istitle()}


def _could_be_name(one: _Candidate) -> bool:
    if names.is_lead_in(one.name) or names.is_clause(one.name):
        return False
    if one.form == "colon":  # People in a meeting call themselves anything, or dial in.
        return any(sign.isalpha() for sign in one.name) or len(one.name) >= _SHORTEST_PHONE_NUMBER
    if one.form == "alone" and (names.is_uncased(one.name) or starts_in_lower_case(one.speech)):
        return False
    return names.has_name_shape(one.name) and not (one.form == "brackets" and names.is_sound(one.name))


def _could_follow_suit(one: _Candidate) -> bool:
    """For a name that is doubtful by itself, in a file whose sure labels are written the same way."""
    is_short = len(one.name.split()) <= _MOST_WORDS_OF_A_DOUBTFUL_NAME and not _SENTENCE_BREAK.search(one.name)
    stands_apart = one.opens_cue and not one.continues and (one.name.islower() or not starts_in_lower_case(one.speech))
    return (
        one.form != "brackets" and is_short and stands_apart and _could_be_name(one) and not names.is_phrase(one.name)
    )


def _candidates(cues: Sequence[SubtitleCue]) -> Iterator[_Candidate]:
    texts = [without_sounds(cue.text) for cue in cues]
    punctuated = is_punctuated([tidy(text) for text in texts if has_words(text)])
    after_name = False
    for at, (cue, text) in enumerate(zip(cues, texts, strict=True)):
        is_near = at > 0 and cue.start - cues[at - 1].end <= LONGEST_PAUSE
        earlier = tidy(texts[at - 1]) if is_near else ""
        following = tidy(texts[at + 1]) if at + 1 < len(cues) else ""
        for opening in find_openings(text):
            found = _candidate_at(opening, at, cue.text, text, following)
            if found:
                before = tidy(text[: opening.start]) or (earlier if starts_in_lower_case(found.speech) else "")
                is_unfinished = punctuated and (before[-1:].isalnum() or before.endswith(","))
                # One labelled line after another is an interruption.
                interrupts = opening.sign or (after_name and not starts_in_lower_case(found.speech))
                yield found._replace(continues=opening.is_inside or (is_unfinished and not interrupts))
            if opening.opens_line:
                after_name = found is not None and names.has_name_shape(found.name)


def _candidate_at(opening: Opening, cue: int, whole: str, text: str, following: str) -> _Candidate | None:
    """`text` is `whole` with its sounds blanked, and `following` the next cue's."""
    start, opens_cue = opening.end, not has_words(text[: opening.start])

    def candidate(end: int, name: str, form: Literal["colon", "brackets", "alone"], aside: str = "") -> _Candidate:
        stands_alone = form == "colon" and not whole[end:].strip()
        speech = following if stands_alone else tidy(text[end:])
        return _Candidate(cue, start, end, name, form, opening, aside, speech, opens_cue)

    match = _BEFORE_COLON.match(text, start)
    if match and _is_one_piece(name := tidy(match[1])):
        manner = _MANNER.search(name) if not name.istitle() else None  # `Lee, Emily` is a name.
        if manner:
            return candidate(match.end(), name[: manner.start()], "colon", manner[0])
        name_start = match.end(1) - len(match[1].lstrip(f" {BLANK}"))
        return candidate(match.end(), name, "colon", " ".join(BRACKETED.findall(whole, name_start, match.end())))
    if (match := BRACKETED.match(whole, start)) and has_words(name := tidy(match[0][1:-1])):
        colon = _COLON.match(whole, match.end())
        if colon and not names.is_sound(name):
            return candidate(colon.end(), name, "colon", match[0])
        return candidate(match.end(), name, "brackets")
    if opens_cue and opening.opens_line and (match := _ALONE_ON_LINE.match(text, start)) and has_words(match[1]):
        return candidate(match.end(), tidy(match[1]), "alone")
    return None


def _is_one_piece(name: str) -> bool:
    if _SHORT_TITLE.match(name) and names.has_name_shape(name) and not names.is_lead_in(name.split()[0]):
        name = _SHORT_TITLE.sub("", name)
    return has_words(name) and not _SENTENCE_BREAK.search(name)


def _full_names(keys: Sequence[str]) -> dict[str, str]:
    """The name that a short one stands for: the only one that fits, where that was used once and earlier."""
    uses = Counter(keys)
    fitting: dict[str, list[str]] = defaultdict(list)
    full_names = {}
    for key, count in uses.items():
        if len(fitting[key]) == 1 and not names.is_role(key):
            full_names[key] = fitting[key][0]
        for short in names.short_forms(key) if count == 1 else ():
            fitting[short].append(key)
    return full_names
