from types import SimpleNamespace

from gift.transforms.select.written_options import even_out, written_options

ANSWERS = ["No.", "Not at all.", "They rather doubt it.", "They are delighted with every word of it."]


def candidates(right_places):
    made = []
    for number, place in enumerate(right_places):
        record = SimpleNamespace(id=f"record {number}", instruction="How is it taken?", answer=ANSWERS[place])
        options = written_options(record, ANSWERS[:place] + ANSWERS[place + 1 :])
        made.append(SimpleNamespace(clip_id="clip", record_id=record.id, written_options=options, answer=record.answer))
    return made


def kept_answers(right_places):
    made = candidates(right_places)
    kept = {choice.record_id for _, choice in even_out(made)}
    return [own.answer for own in made if own.record_id in kept]


def test_answers_that_are_mostly_the_longest_are_thinned_to_chance():
    answers = kept_answers([3] * 140 + [0, 1, 2] * 20)
    assert answers.count(ANSWERS[3]) / len(answers) < 0.3 and len(answers) >= 80


def test_balanced_answers_all_stay():
    assert len(kept_answers([0, 1, 2, 3] * 25)) == 100
