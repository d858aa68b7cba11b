"""A time as a player shows it."""


def clock(seconds: float) -> str:
    """To a tenth of a second: 1:02.5, or 1:00:02.5."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    lead = f"{hours}:{minutes:02d}" if hours else str(minutes)
    return f"{lead}:{tenths / 10:04.1f}"
