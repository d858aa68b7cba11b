"""What a few words before a colon, or in brackets, look like by themselves: a name, speech or a sound."""

import re

from gift.runtime.text import UNSPACED, plain_words
from gift.transforms.ingest.media_names import folded


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = re.compile(r"\b(?:she|he|they|ze|xe|ella|él|elle|il|sie|er)(?: ?/ ?\w+)+", re.IGNORECASE)
_MOST_NAME_WORDS = 5
_MOST_UNCASED_WORDS = 3
_MOST_UNSPACED_SIGNS = 6
_NOT_IN_A_NAME = re.compile('[!?;"“”«»「、，،]')
_KATAKANA = re.compile("[\u30a0-\u30ff]+")
_PARTICLES = _words("de del della da di do dos du la le van von der den ter bin ibn al el y and & /")
_ROLE = re.compile(
    r"(?:(?:fe)?male |young |old |unknown |unidentified )?"
    r"(?:speaker|spk|s(?=\d)|voice|(?:wo)?man|boy|girl|child|narrator|announcer|interviewe[re]|host|guest|moderator"
    r"|participant|reporter|caller|sprecher(?:in)?|locuteur|intervenant|hablante|orador|спикер|说话人|发言人|話者|화자)"
    r"(?:[ _#-]*\d+|[ _][a-z]| (?:on|over) (?:the )?\w+)?"
)
_NOT_ONE_PERSON = re.compile(
    r"both|all|together|everyone|crowd|(?:unknown|unidentified)(?: speaker)?|.+(?: and |&|/).+"
)
# Words that make a phrase a piece of a sentence. Those that are also common names are left out.
_CLAUSE_WORDS = _words("""
    i i'm i'll i've me my we we're us our you you're your it it's its he she they him her them his their
    this that that's these those here here's there there's what what's why how who where when which
    is are was were be am has have had does did don't not but if because just only like let's dear
    say says said ask asks asked tell told think thought wrote reads goes means called
    je tu nous vous est c'est dit voici ich wir ist sind sagte es dijo digo é disse я он она мы это сказал
""")
# What people say before a colon, alone or with a number.
_LEAD_INS = _words("""
    look listen remember note warning caution attention careful wait see imagine consider think please
    yes no ok okay well so now then and or also plus again oh hey hello hi sorry thanks right sure still
    first second third fourth next last finally lastly firstly secondly actually basically honestly seriously
    one two three four five six seven eight nine ten number step rule chapter part lesson tip day act level
    question answer problem solution result reason example fact truth point thing idea plan option goal
    news update reminder spoiler hint quote translation correction conclusion summary verdict moral bonus
    today tonight tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday
    name time date subject title topic cause total score status important simple easy alert line story
    the a an in for of good bad big fun pro true short bottom breaking final quick other another more word
    écoute écoutez regarde bref résultat exemple problème réponse étape achtung frage antwort beispiel
    hinweis fazit schritt kurz erstens zweitens escucha oye ojo recuerda atención pregunta respuesta
    primero segundo ejemplo paso nota attenzione ascolta atenção olha внимание слушай смотри вопрос
    ответ например итак шаг 주의 참고 질문 ملاحظة
""")
_UNCASED_SPEECH = re.compile(
    "[我你他她这這那的了]|[说說是问問想]$|注意|记住|記住|例如|比如|首先|答案|问题|問題|質問|原因|结果|結果|理由|^第.$"
    "|(?:は|が|です|ます|った|ば)$|(?:다|요)$|قال|يقول|אמר|कहा|है"
)
_SOUND = re.compile(
    r"(?:\w{3}ing|fully|ously|[tdf]ly|\w \w+s)$|^(?:in|on|over|no) "
    r"|\b(?:laugh|chuckl|giggl|sigh|gasp|groan|grunt|scoff|sniff|sob|cr(?:y|ies)\b|scream|shout|yell|whisper|cough|cheer"
    r"|exhal|inhal|moan|mutter|mumbl|stammer|sing(?:s|\b)|hums|pause|silence|noise|sound|beep|bang|click|thud|knock|static"
    r"|door|phone|bell\b|gunshot|explosion|thunder|crosstalk|inaudible|indistinct|unintelligible|blank|foreign|video"
    r"|english|french|spanish|german|mu[sz]i[ckq]|músic|app?lau|rire|risa|riso|lach|soupir|suspir|seufz|музык|смех|аплод)"
    r"|[笑泣咳音声聲]|拍手|ため息|웃음|음악|박수"
)


def name_key(name: str) -> str:
    """The same for `ANN LEE` and `Ann Lee (she/her)`."""
    bare = re.sub(r"\(.*?\)|[#.,_]", " ", PRONOUNS.sub("", name))
    return " ".join(folded(bare).split()).strip(" -|") or folded(name)


def is_role(name: str) -> bool:
    return bool(_ROLE.fullmatch(name_key(name)))


def is_one_person(name: str) -> bool:
    return not _NOT_ONE_PERSON.fullmatch(name_key(name))


def is_sound(name: str) -> bool:
    return bool(_SOUND.search(folded(name)))


def is_uncased(name: str) -> bool:
    return any(sign.isalpha() and sign.lower() == sign.upper() for sign in name)


def has_name_shape(name: str) -> bool:
    words = name.split()
    if _NOT_IN_A_NAME.search(name):
        return False
    if is_uncased(name):
        unspaced = re.findall(f"[{UNSPACED}]", _KATAKANA.sub("", name))
        return len(unspaced) <= _MOST_UNSPACED_SIGNS and len(words) <= _MOST_UNCASED_WORDS
    own = [word for word in words if word not in _PARTICLES]
    if not 0 < len(own) <= _MOST_NAME_WORDS or words[-1] in _PARTICLES or not name[0].isalpha():
        return False
    return not any(word.islower() for word in own)


def is_lead_in(name: str) -> bool:
    """Such as `Listen`, `Step 2` or `Plan B`."""
    words = [word for word in plain_words(name) if len(word) > 1 and not word.isdigit()]
    return name_key(name) in _LEAD_INS - {"a"} or (bool(words) and _LEAD_INS.issuperset(words))


def is_phrase(name: str) -> bool:
    """Such as `Small problem`. A name in lower case has none of these words."""
    return not has_name_shape(name) and name.split()[-1].islower() and not _LEAD_INS.isdisjoint(name_key(name).split())


def is_clause(name: str) -> bool:
    if is_uncased(name):
        return bool(_UNCASED_SPEECH.search(name))
    words = plain_words(PRONOUNS.sub("", name))
    if len(words) > 1 and name.istitle() and words[0] != "dear":  # He Wei and My Tran are names.
        return False
    return not _CLAUSE_WORDS.isdisjoint(words)


def short_forms(key: str) -> set[str]:
    """A transcript may give a name in full once, and then its initials or one part of it."""
    words = key.split()
    if len(words) < 2 or is_role(key) or not all(word.isalpha() for word in words):
        return set()
    return {"".join(word[0] for word in words), words[0], words[-1]}
