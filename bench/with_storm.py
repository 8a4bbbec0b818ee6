"""The duel of tests/cases/solve-duel.rules in Storm's sound mode, with one transition for each round.

Takes the hit points, the foe's and the mana. Prints the best chance, and the time to build and solve the model.
"""

import json
import sys
import tempfile
import time
from dataclasses import dataclass, field
from itertools import product

import stormpy


@dataclass(frozen=True)
class Move:
    name: str
    damage: dict[int, str]
    """The chance of each amount."""
    mana: int
    recharge: int = 0
    changes: dict[str, str] = field(default_factory=dict)
    healed: str = "hp"
    blow_divisor: int = 1


MOVES: list[Move] = [
    Move("strike", {0: "1/10", 4: "7/10", 7: "2/10"}, mana=1),
    Move("fireball", {7: "1/4", 9: "2/4", 13: "1/4"}, mana=-3, recharge=2),
    Move("heal", {0: "1"}, mana=-4, recharge=3, healed="min(FULL, hp + 10)"),
    Move("guard", {0: "1"}, mana=2, recharge=2, changes={"rage": "max(0, angrier - 1)"}, blow_divisor=3),
]
BLOWS: dict[int, str] = {0: "3/20", 1: "13/20", 2: "4/20"}
COOLING: list[Move] = [move for move in MOVES if move.recharge]


def command(move: Move) -> str:
    always: dict[str, str] = {"step": "mod(step + 1, 6)", "rage": "angrier", "mana": f"min(MANA, mana + {move.mana})"}
    for other in COOLING:
        always[f"{other.name}_wait"] = str(move.recharge) if other is move else f"max(0, {other.name}_wait - 1)"
    outcomes: list[str] = []
    for (damage, chance), (blows, blow_chance) in product(move.damage.items(), BLOWS.items()):
        hp: str = f"max(0, {move.healed} - floor({blows} * threat / {move.blow_divisor}))"
        updates: dict[str, str] = always | move.changes | {"foe": f"max(0, foe - {damage})", "hp": hp}
        outcomes.append(f"{chance} * {blow_chance}: " + " & ".join(f"({name}' = {to})" for name, to in updates.items()))
    ready: str = f" & {move.name}_wait = 0" if move.recharge else ""
    return f"[] hp > 0 & foe > 0 & mana >= {max(0, -move.mana)}{ready} -> {' + '.join(outcomes)};"


def model(hp: int, foe: int, mana: int) -> str:
    return "\n".join(
        [
            f"mdp const int FULL = {hp}; const int MANA = {mana};",
            "formula threat = step = 2 ? 0 : (step = 3 ? 9 + rage : (step = 5 ? 6 + 2 * rage : 5 + rage));",
            "formula angrier = step = 2 ? min(3, rage + 1) : rage;",
            f"module duel hp: [0..FULL] init FULL; foe: [0..{foe}] init {foe}; mana: [0..MANA] init MANA;",
            "step: [0..5] init 0; rage: [0..3] init 0;",
            *(f"{move.name}_wait: [0..{move.recharge}] init 0;" for move in COOLING),
            *(command(move) for move in MOVES),
            "[] hp = 0 | foe = 0 -> true; endmodule",
            'label "won" = foe = 0;',
        ]
    )


def best_chance(text: str) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".prism") as file:
        file.write(text)
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    properties = stormpy.parse_properties('Pmax=? [F "won"]', program)
    built = stormpy.build_model(program, properties)
    environment = stormpy.environments.sound()
    result = stormpy.model_checking(built, properties[0], only_initial_states=True, environment=environment)
    return float(result.get_value(built.initial_states[0]))


if __name__ == "__main__":
    wall, cpu = time.perf_counter(), time.process_time()
    answer: float = best_chance(model(*map(int, sys.argv[1:])))
    print(json.dumps({"answer": answer, "wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}))
