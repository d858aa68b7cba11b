"""Why a record is set aside. The values are stored, so they never change."""

from gift.schemas.names import Name


class Reason(Name):
    # The writer gave no text.
    UNWRITTEN = "unwritten"
    UNANSWERED = "unanswered"  # A user's question, which the scene does not answer.
    # The verifier's checks.
    SCHEMA = "schema"
    REFERENCES = "references"
    QUOTES = "quotes"
    PEOPLE = "people"
    CLAIMS = "claims"
    TIMES = "times"
    PERSONAL = "personal"
    GIVEAWAY = "giveaway"
    MODALITIES = "modalities"
    ENTAILMENT = "entailment"
    # Choices across the corpus.
    DUPLICATE = "duplicate"
    SPLIT_LEAK = "split_leak"
    LABEL_CAP = "label_cap"
    BLIND = "blind"
    NO_PARTNERS = "no_partners"
    # People's decisions.
    REVIEW = "review"
    TWIN_WITHDRAWN = "twin_withdrawn"
