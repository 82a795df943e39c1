import pytest

from consensus.forms.number.quantities import Quantities
from tests.fake import Reply
from tests.forms.support import estimate
from tests.support import GROK, HAIKU, LUNA, MISTRAL, seat_of, votes

QUESTION = "How many tuners work in Chicago?"
FOUR = [HAIKU, LUNA, GROK, MISTRAL]


@pytest.mark.parametrize(
    ("said", "unit", "value"),
    [
        ("1.2 million", None, 1_200_000),
        ("1,200", None, 1200),
        ("12%", None, 12),
        ("12 per cent", "%", 12),
        ("\u22125", "°C", -5),
        ("-5 °C", "degrees Celsius", -5),
        (r"$\boxed{42{,}750}$", None, 42750),
        (r"42\,750", None, 42750),
        ("42 750.", None, 42750),
        ("about 120 tuners", None, 120),
        ("~$1,500", "USD", 1500),
        ("120 kilometres (75 miles)", "km", 120),
        ("1.2 million", "million people", 1.2),
        ("3e8 m/s", "m/s", 3e8),
        ("0", None, 0),
        ("1.200", None, None),
        ("75 miles", "km", None),
        ("120 (miles)", "km", None),
        ("120 km", "km/h", None),
        ("120 km²", "km", None),
        ("12%", "km", None),
        ("€5", "USD", None),
        ("1.2M", "m", None),
        ("5 dozen", None, None),
        ("100-200", None, None),
        ("over 100", None, None),
        ("100+", None, None),
        ("1e999", None, None),
        ("many", None, None),
    ],
)
def test_a_figure_is_read_whole_and_in_its_unit_or_not_at_all(said, unit, value):
    assert Quantities(unit, QUESTION).estimate(said) == value


@pytest.mark.parametrize(
    ("said", "middle", "ends"),
    [
        ("80 to 200", 120, (80, 200)),
        ("80-200", 120, (80, 200)),
        ("80 \u2013 200 tuners (80% likely)", 120, (80, 200)),
        ("between 80 and 200", 120, (80, 200)),
        ("[80, 200]", 120, (80, 200)),
        ("120 ± 20", 120, (100, 140)),
        ("1 to 2 million", 1.5e6, (1e6, 2e6)),
        ("800,000 to 1.2 million", 1e6, (8e5, 1.2e6)),
        ("$1,000-$2,000", 1500, (1000, 2000)),
        ("10%-15%", 12, (10, 15)),
        ("-8 to -2", -5, (-8, -2)),
        ("-8--2", -5, (-8, -2)),
        ("1e-3 to 1e-1", 0.01, (0.001, 0.1)),
        ("7", 7, (7, 7)),
        ("80 to 200", 500, None),
        ("1990-95", 1992, None),
        ("wide", 5, None),
    ],
)
def test_a_range_is_read_as_people_write_it(said, middle, ends):
    assert Quantities(None, QUESTION).range(said, middle) == ends


def test_the_answer_is_the_weighted_median_with_a_pooled_range(user, fake):
    fake.script = votes(
        estimate("120", "80 to 200", "One for each 25,000 people."),
        openai=estimate("100", "50-150"),
        mistral=estimate("1.2 million", "1 to 2 million", "Everyone tunes."),
    )
    record = user.ask(QUESTION, form="number", unit="tuners", seats=FOUR)
    assert (record["verdict"], record["answer"], record["unit"]) == ("ESTIMATED", 120, "tuners")
    assert record["headline"] == "120 tuners" and 50 < record["range"][0] < 100 < record["range"][1]
    wild = seat_of(record, MISTRAL)
    assert (wild["estimate"], wild["range"]) == (1.2e6, [1e6, 2e6])
    assert record["because"] == {"seat": HAIKU, "text": "One for each 25,000 people."}
    assert record["against"] == {"seat": MISTRAL, "text": "Everyone tunes."}
    assert user.post(f"runs/{record['id']}/recount", weights={"openai": 50})["answer"] == 100
    assert user.record(user.post("runs/import", 201, **record)["id"])["range"] == record["range"]
    fake.script = votes(estimate("130", "100 to 150"))
    argued = user.then(record, "argue")
    assert (argued["answer"], argued["range"], argued["against"]) == (130, [100, 150], None)
    assert seat_of(argued, MISTRAL)["standing"] == "130 tuners, was 1.2 million tuners"


def test_another_unit_is_restated_and_an_abstention_is_no_estimate(user, fake):
    def script(seen):
        if seen.route == "mistral":
            return Reply("ESTIMATE: ABSTAIN\nSUMMARY: No idea.")
        return estimate("0" if "not be read" in seen.prompt else "32 °F")

    fake.script = script
    record = user.ask("Where does water freeze?", unit="°C", seats=[LUNA, MISTRAL])
    assert (record["form"], record["answer"], len(fake.calls)) == ("number", 0, 3)
    assert record["headline"] == "0 °C" and "(1 abstained)" in record["sentence"]


def test_thrift_stops_once_no_other_seat_could_move_the_median(user, fake):
    fake.script = votes(estimate("1989"))
    record = user.ask("When did the Wall fall?", form="number", thrift=True)
    assert (record["headline"], record["range"]) == ("1989", [1989, 1989]) and len(fake.calls) < 12


@pytest.mark.both_stores
def test_the_track_record_gives_the_error_and_how_often_the_range_held(user, command, fake):
    fake.script = votes(estimate("110", "90 to 120"))
    for truth in ("100", "-1,000", "0.1k"):
        run = user.ask(QUESTION, form="number", seats=[LUNA])["id"]
        assert command("mark", run, truth).exit_code == 0
    assert "one number" in command("mark", run, "true").stderr
    council, model = user.get("track-record")["numbers"]["errors"]
    assert council["error"] == pytest.approx(0.1) and model["name"] == LUNA
    assert (council["held"]["wins"], council["held"]["contests"]) == (2, 3)
    assert "held the truth for 2 of 3 numbers" in command("fame").stdout


def test_a_question_asked_in_millions_is_answered_in_them():
    quantities = Quantities(None, "How many people live in Peru, in millions?")
    assert quantities.estimate("34 million") == quantities.estimate("34") == 34


def test_seats_far_apart_are_both_heard_and_neither_is_said_to_agree(user, fake):
    fake.script = votes(estimate("10", reason="Few."), xai=estimate("1000", reason="Many."))
    record = user.ask(QUESTION, form="number", seats=[LUNA, GROK])
    assert (record["answer"], record["range"]) == (505, [10, 1000])
    assert (record["because"]["text"], record["against"]["text"]) == ("Few.", "Many.")
    assert all(seat["dissents"] for seat in record["seats"])
