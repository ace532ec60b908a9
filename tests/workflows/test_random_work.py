import random

import pytest

LABELS = ["refusal", "compliance"]


@pytest.mark.parametrize("seed", range(4))
def test_whatever_people_do_each_item_ends_with_what_each_of_them_last_said(
    make_project, tab, item, wait, seed
):
    make_project(8)
    chance, tabs = random.Random(seed), {name: tab(name) for name in "ABCD"}
    # For each person: the answers that stand, oldest first, and all that they ever sent.
    standing, sent = {name: [] for name in tabs}, {name: [] for name in tabs}
    for _ in range(150):
        name, move = (
            chance.choice("ABCD"),
            chance.choice(["label", "skip", "change", "undo", "repeat", "wait"]),
        )
        one, own = tabs[name], standing[name]
        if move in ("label", "skip") and one.cards:
            card = one.cards[0]
            own.append(
                (card, one.answer(chance.choice(LABELS)) if move == "label" else one.answer(kind="skip"))
            )
            sent[name].append(own[-1][1])
        elif move == "change" and own:
            card = chance.choice(own)[0]
            own.append((card, one.answer(chance.choice(LABELS), card)))
            sent[name].append(own[-1][1])
        elif move == "undo" and own:
            card, undone = own.pop()
            sent[name].append(one.answer(card=card, kind="undo", undoes=undone.token))
        elif move == "repeat":
            assert not any(one.send(*sent[name]))
        else:
            wait(4)
            one.sync()

    expected = {
        (name, card.key): answer.answers
        for name, own in standing.items()
        for card, answer in own
        if answer.kind == "label"
    }
    cards = [item(f"i{n}").card for n in range(8)]
    assert expected
    assert {(vote.name, card.key): vote.answers for card in cards for vote in card.votes} == expected
