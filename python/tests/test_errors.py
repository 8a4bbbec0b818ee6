import pickle
import signal
import subprocess
import sys
import threading
import time

import pytest

import theorycraft


def test_an_error_carries_its_diagnostic(tmp_path):
    file = tmp_path / "bad.rules"
    file.write_text("let bonus = 1\nfn f() { d6 + bonsu }\n")
    with pytest.raises(theorycraft.Error, match=r"d6 \+ bonsu") as caught:
        theorycraft.load(file)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.diagnostic.place.line, error.diagnostic.place.column) == ("fault", 2, 15)
    assert "bonus" in error.diagnostic.hints[0]


def test_a_limit_is_its_own_kind():
    with pytest.raises(theorycraft.Error) as caught:
        theorycraft.load(max_steps=10).sim("var n = 0; while n < 1000 { n += d6 }; n")
    assert caught.value.kind == "limit"


def test_a_calculator_names_the_input_to_blame(rules):
    with pytest.raises(theorycraft.Error) as caught:
        rules.calc("chances", power=10)
    assert caught.value.diagnostic.input == "power"


def test_a_warning_is_given_once_at_the_callers_line():
    with pytest.warns(UserWarning, match="spare") as given:
        theorycraft.load(text="fn f() { let spare = 1; 2 }").odds("f()")
    assert [warning.filename for warning in given] == [__file__]


@pytest.mark.parametrize(
    ("kind", "words", "call"),
    [
        (ValueError, "runs must", lambda rules: rules.sim("d6", runs=1.5)),
        (ValueError, "runs must", lambda rules: rules.sim("d6", runs=float("nan"))),
        (ValueError, "seed must", lambda rules: rules.sim("d6", seed=-1)),
        (TypeError, "runs must", lambda rules: rules.sim("d6", runs="many")),
        (ValueError, "not both", lambda rules: rules.sim("d6", runs=5, error=0.1)),
        (ValueError, "not both", lambda rules: rules.solve("d6", max="result", min="result")),
        (ValueError, "sampled", lambda rules: rules.sweep("x", {"x": [1]}, method="quick")),
        (TypeError, "get_executor", lambda rules: rules.sim("d6", executor=object())),
        (TypeError, "expression must", lambda rules: rules.odds(None)),
        (TypeError, "vary must", lambda rules: rules.sweep("x", "x=1..3")),
        (theorycraft.Error, "empty", lambda rules: rules.sweep("x", {"x": range(0)})),
        (theorycraft.Error, "deep|nest", lambda rules: rules.odds("(" * 100_000)),
    ],
)
def test_a_bad_argument_is_refused_in_words(kind, words, call):
    with pytest.raises(kind, match=words):
        call(theorycraft.load())


def test_other_threads_run_meanwhile():
    rules, ticks = theorycraft.load(threads=1), 0
    work = threading.Thread(target=rules.sim, args=["20d6"], kwargs={"runs": 10**7})
    work.start()
    while work.is_alive():
        ticks += 1
        time.sleep(0.001)
    assert ticks > 5


INTERRUPTED = """
import concurrent.futures, signal, threading, theorycraft
signal.signal(signal.SIGINT, signal.default_int_handler)
rules = theorycraft.load()
pool = concurrent.futures.ThreadPoolExecutor(1)
try:
    threading.Timer(0.3, print, ["working"]).start()
    rules.{call}
except KeyboardInterrupt:
    print("then", rules.odds("d4").mean)
"""


@pytest.mark.parametrize(
    "call",
    [
        'sim("3d6", runs=10**14)',
        'sim("3d6", runs=10**11, executor=pool)',
        'sweep("dice(n, 6)", {"n": range(1, 1000)}, method="sampled", runs=10**9)',
        'odds("var x = 0; for _ in 1..1000000 { x = (x * 7 + d100) mod 100003 }; x")',
    ],
)
def test_ctrl_c_stops_the_work_and_the_rules_still_answer(call):
    command = [sys.executable, "-u", "-c", INTERRUPTED.format(call=call)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == "then 2.5\n"
        finally:
            child.kill()
