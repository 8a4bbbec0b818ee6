// The page of a fight played by hand: its heading and set-up, around the arena.

import { el, fill, spoken } from "../report/dom.js";
import { ask as askQuietly, pause, successive } from "./api.js";
import { linkedField, plainOutline, settingsForm } from "./fields.js";
import { heading } from "./overview.js";
import { Arena } from "./play-arena.js";
import { FIELDS, StrategyField } from "./question-fields.js";
import { fightForm } from "./setup.js";

const TYPING_PAUSE = 300;

/** @returns {string} */
function newSeed() {
  return String(Math.floor(Math.random() * 1_000_000));
}

/** @param {import("./link.js").Link} link @param {import("./overview.js").Outline} outline @returns {HTMLElement} */
function fightHeading(link, outline) {
  const expr = link.get("expr") ?? "";
  const fight = outline.fights.find(({ name }) => expr.startsWith(`${name}(`));
  // A fight's text describes it as its defaults make it.
  const doc = expr === `${fight?.name}()` ? fight?.doc : expr && `\`${expr}\``;
  return heading(link, outline, fight ? spoken(fight.label, fight.doc) : "Play", doc ?? "");
}

/** @param {import("./main.js").Visit} visit @returns {Promise<any>} */
export async function playPage(visit) {
  const { link, signal } = visit;
  const outline = await plainOutline(visit);
  link.set({ seed: link.get("seed") ?? newSeed() });
  const [title, inputs, nextSignal] = [
    el("div", { class: "tools fight-title" }),
    el("div", { class: "form" }),
    successive(signal),
  ];
  const restart = () => arena.restart("The fight has started again.");
  const refresh = () => arena.show({ typing: true });

  const onclick = () => {
    setup.open = true;
    setup.querySelector("summary")?.focus({ preventScroll: true });
    setup.scrollIntoView();
  };
  const toSetup = el("button", { type: "button", class: "quiet", onclick }, "Change who fights ↓");

  /** Draws all that depends on the expression. @param {AbortSignal} own */
  const describeFight = async (own) => {
    const form = await fightForm({ ...visit, ask: (request) => askQuietly(request, own) }, restart);
    own.throwIfAborted();
    fill(title, fightHeading(link, outline), toSetup);
    fill(inputs, form?.node);
    arena.placeFaults = (faults) => {
      form?.showFaults(faults);
      return faults.map((fault) => form?.located(fault) ?? fault);
    };
  };
  const changeFight = async () => {
    const own = nextSignal();
    try {
      await pause(TYPING_PAUSE, own);
      link.setGroup("in.", {});
      await describeFight(own);
      document.title = `${title.querySelector("h1")?.textContent} · Theorycraft`;
      restart();
      strategy.fit();
    } catch (error) {
      if (!own.aborted) throw error;
    }
  };
  const input = (name, changed) => linkedField(link, name, { name, ...FIELDS[name] }, changed);
  const [seed, strategy] = [input("seed", restart), new StrategyField(visit, "Strategy that advises", refresh)];
  const setup = el(
    "details",
    { class: "card question", open: !link.get("expr"), ontoggle: () => strategy.fit() },
    el("summary", {}, "Set-up: who fights, and with what"),
    inputs,
    input("expr", changeFight).node,
    el("div", { class: "options" }, strategy.node, seed.node, input("goal", refresh).node, input("aim", refresh).node),
    el("div", { class: "options" }, input("opponent", restart).node, input("side", restart).node),
    el("div", { class: "form" }, settingsForm(link, outline, restart)),
  );
  const arena = new Arena(visit, setup, () => {
    link.set({ seed: newSeed() });
    seed.show([link.get("seed")]);
    arena.restart("A new fight has started.");
  });
  await describeFight(nextSignal());
  arena.show();
  return [title, arena.node];
}
