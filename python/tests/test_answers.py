import html
import math
import pickle
import shlex
from fractions import Fraction

import numpy
import pytest
from conftest import assert_same, command_line

import theorycraft

VARY = {"power": range(0, 5, 2), "foe": "Foe"}
VARIED = "'fight(power, foe)' -r game.rules --vary 'power=[0, 2, 4]' --vary foe=Foe"
REQUESTS = {
    "odds 'fight()' -r game.rules --fractions": lambda rules: rules.odds("fight()", fractions=True),
    "odds 'fight().turns' -r game.rules --strategy wild": lambda rules: rules.odds("fight().turns", strategy="wild"),
    "sim 'fight()' -r game.rules --runs 5000 --seed 7": lambda rules: rules.sim("fight()", runs=5e3, seed=7),
    "sim 3d6 --error 0.05%": lambda rules: rules.sim("3d6", error="0.05%"),
    "solve 'fight()' -r game.rules --min turns --strategy wild": lambda rules: rules.solve(
        "fight()", min="turns", strategy="wild"
    ),
    "improve 'fight()' -r game.rules --max won --lines 2": lambda rules: rules.improve("fight()", max="won", lines=2),
    f"sweep {VARIED} --where 'power > 0'": lambda rules: rules.sweep("fight(power, foe)", VARY, where="power > 0"),
    f"optimize {VARIED} --min turns --method sampled --runs 2000 --seed 3": lambda rules: rules.optimize(
        "fight(power, foe)", VARY, min="turns", method="sampled", runs=2000, seed=3
    ),
    "weights 'fight(power)' -r game.rules --vary power=1..3 --max won": lambda rules: rules.weights(
        "fight(power)", {"power": "1..3"}, max="won"
    ),
    "sim 'fight()' -r game.rules --strategy best --max won": lambda rules: rules.sim(
        "fight()", strategy="best", max="won"
    ),
    "balance 'fight(power, foe)' -r game.rules --vary power=0..4 --each foe=Foe --target 0.6 --of won": lambda rules: (
        rules.balance("fight(power, foe)", {"power": range(5)}, 0.6, each={"foe": "Foe"}, of="won")
    ),
    "explain 'if chance(10%) { 2d6 } else { 3 }' -r game.rules": lambda rules: rules.explain(
        "if chance(10%) { 2d6 } else { 3 }"
    ),
    "audit game.rules": lambda rules: rules.audit(),
    "calc game.rules chances --power 2 --doubled --bonus Swing=3": lambda rules: rules.calc(
        "chances", power=2, doubled=True, bonus={"Swing": 3}
    ),
}


@pytest.mark.parametrize("command", REQUESTS)
def test_an_answer_is_the_command_lines_and_can_be_shown_and_kept(rules, command):
    answer = REQUESTS[command](rules)
    assert_same(answer, command_line(*shlex.split(command)))
    assert not answer.to_pandas().empty
    assert repr(answer).startswith(f"{type(answer).__name__}(") and len(repr(answer)) < 800
    assert answer._repr_html_().startswith("<iframe")
    copy = pickle.loads(pickle.dumps(answer))
    assert (copy, copy._repr_html_()) == (answer, answer._repr_html_())


def test_a_repr_leads_with_the_figures_and_folds_long_lists():
    assert repr(theorycraft.load().odds("d4")).startswith("Distribution(mean=2.5, stddev=1.118")
    assert repr(theorycraft.load().odds("d20")).endswith("method='exact', unresolved=0.0, outcomes=<20 items>)")


def test_a_diff_and_the_workings_of_a_figure_and_a_claim():
    text = 'let bonus = 2\ncalc blow(level: Int = 3) { show "Damage": level * bonus }\nclaim "twice": 2 * bonus is 4'
    changed = theorycraft.load(text=text, set={"bonus": 5})
    assert [(it.key, it.old, it.new) for it in changed.diff().moved] == [("damage", 6, 15), ("twice", 4, 10)]
    assert changed.diff(expression="d6 + bonus").to_pandas()["new"].tolist() == [8.5]
    working = changed.explain_figure("blow", "damage", level=4).working
    assert (working.filled, [(it.name, it.kind) for it in working.steps]) == (
        "4 * 5",
        [("level", "input"), ("bonus", "setting")],
    )
    assert changed.explain_claim("twice").working.filled == "2 * 5"


def test_fractions_are_exact():
    answer = theorycraft.load(text="fn f() { tally ones += int(d6 == 1); 2d6 }").odds("f()", fractions=True)
    assert answer.mean_fraction == 7 and answer.tally_fractions == {"ones": Fraction(1, 6)}
    assert [outcome.fraction for outcome in answer.outcomes] == [Fraction(6 - abs(n - 7), 36) for n in range(2, 13)]
    assert answer.to_pandas()["fraction"].sum() == 1
    assert answer.percentiles[50] == 7


def test_a_fraction_may_have_more_digits_than_python_parses():
    expression = "var all = true; for _ in 1..800 { if d1000000 > 1 { all = false } }; all"
    answer = theorycraft.load().odds(expression, fractions=True)
    assert answer.mean_fraction == Fraction(1, 10**4800)
    assert "long Fraction" in repr(answer)


def test_an_endless_tally_is_infinite():
    assert theorycraft.load().odds("while true { tally n += 1 }").tallies == {"n": math.inf}


def test_settings_and_tables_take_python_values(game):
    (game / "more.csv").write_text("Name,HP,Sides\nbear,30,8\n")
    text = "let rate = 0.5\nlet share = 0.5\nlet on = false\nlet sizes = [0, 0]"
    settings = {"start_hp": numpy.int64(3), "rate": 0.1, "share": Fraction(1, 3), "on": True, "sizes": (1, 20)}
    rules = theorycraft.load(game / "game.rules", text=text, set=settings, tables={"Foe": game / "more.csv"})
    answer = rules.odds('start_hp + rate + share + int(on) + sizes[1] + Foe["bear"].hp', fractions=True)
    assert answer.mean_fraction == 54 + Fraction(13, 30)


@pytest.mark.parametrize("domain", [range(1, 8, 3), range(3, 0, -1), [5, -2], numpy.linspace(0, 1, 3), numpy.arange(2)])
def test_a_domain_is_any_sequence(domain):
    frame = theorycraft.load().sweep("2 * x", {"x": domain}).to_pandas()
    assert (list(frame["x"]), list(frame["mean"])) == (list(domain), [2 * x for x in domain])


def test_a_varied_name_does_not_hide_a_column():
    frame = theorycraft.load().sweep("2 * method", {"method": [4]}).to_pandas()
    assert frame.to_dict("records") == [{"inputs.method": 4, "mean": 8, "stderr": 0, "method": "exact"}]


def test_a_calculator_lists_its_inputs_and_gives_its_tables(rules):
    (calculator,) = rules.calculators()
    assert (calculator.name, calculator.inputs[0].name, calculator.inputs[0].limits) == ("chances", "power", [0, 9])
    answer = rules.calc("chances")
    assert list(answer.to_pandas("foes")["foe"]) == ["rat", "wolf"]
    assert list(answer.to_pandas("blow")["value"]) == [2, 3, 4, 5]


def test_a_users_text_stays_text_in_the_chart():
    page = html.unescape(theorycraft.load(text='calc c() { show "<img src=x>": 1 }').calc("c")._repr_html_())
    assert "img src=x" in page and "<img" not in page


def test_a_fight_is_played_by_its_choices():
    rules = theorycraft.load(
        text="fn trade() { let first = d6; choose keep in [true, false]; if keep { first } else { d6 } }"
    )
    start = rules.play("trade()", seed=4)
    assert (start.prompt, start.options, start.result) == ("keep", [True, False], None)
    kept = rules.play("trade()", [0], seed=4)
    assert kept.options == [] and kept.log[0].text == f"d6 gives {kept.result}"
    assert [worth.value for worth in rules.worths("trade()", seed=4).options] == pytest.approx([kept.result, 3.5])


def test_any_command_can_be_requested_by_name(rules):
    assert rules.request("outline")["claims"] == 2
    with pytest.raises(ValueError, match="rnus"):
        rules.request("sim", expression="d6", rnus=5)


def test_a_number_that_is_missing_is_not_read_as_nan():
    from theorycraft._parts import Mean
    from theorycraft._records import read

    assert math.isnan(read(Mean, {"stderr": None}).stderr)
    with pytest.raises(KeyError):
        read(Mean, {"mean": 1.0})


def test_the_coachs_play_is_a_strategy(rules, tmp_path):
    advice = rules.coach("fight()", max="won")
    assert_same(advice, command_line("coach", "fight()", "-r", "game.rules", "--max", "won"))
    assert advice.value == pytest.approx(rules.solve("fight()", max="won").value)
    assert list(advice.to_pandas()["option"]) == [habit.option for habit in advice.options]
    (tmp_path / "saved.play").write_text(advice.play)
    for strategy in (advice.play, str(tmp_path / "saved.play")):
        assert rules.odds("fight()", strategy=strategy).fields["won"].mean == pytest.approx(advice.value)


def test_a_game_has_a_value_and_a_best_reply():
    rules, game = theorycraft.load(), "choose a in 0..1, b in 0..1 as 1; [[3, 0], [0, 1]][a][b]"
    solved = rules.solve(game)
    assert solved.value == pytest.approx(0.75)
    assert [share.p for share in solved.mixes[0].options] == pytest.approx([0.25, 0.75])
    assert rules.solve(game, opponent="0").value == 3
