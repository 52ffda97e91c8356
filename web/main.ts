import type { StepResult } from "../src/lab/environment.ts";
import type { Surface } from "../src/lab/physics/physics.ts";
import type { Action } from "../src/lab/spaces/space.ts";
import { Connection } from "./connection.ts";
import { byId } from "./dom.ts";
import { addToHistory, buildKnobs, showObservation } from "./panels.ts";
import { plasmaView } from "./plasma.ts";
import { drawSections } from "./sections.ts";

const form = byId<HTMLFormElement>("reset");
const moves = byId<HTMLFieldSetElement>("moves");
const main = document.querySelector("main") as HTMLElement;
const drawPlasma = plasmaView(byId("plasma"));
let connection = new Connection();

function say(text: string, className = ""): void {
  Object.assign(byId("status"), { textContent: text, className });
}

/** Locks the moves while a request is solved, then shows its result. */
async function show(request: () => Promise<StepResult>): Promise<void> {
  moves.disabled = true;
  main.ariaBusy = "true";
  say("Solving…");
  try {
    const { observation, done } = await request();
    const surface = await connection.request<Surface>("assayer/surface");
    showObservation(observation);
    drawPlasma(surface);
    drawSections(byId("sections"), surface);
    say(observation.summary, observation.evaluation_failed ? "bad" : "");
    moves.disabled = done;
  } catch (error) {
    say((error as Error).message, "bad");
  }
  main.ariaBusy = "false";
}

function startEpisode(): Promise<void> {
  const { task, seed, reward } = Object.fromEntries(new FormData(form));
  if (connection.isClosed) connection = new Connection();
  return show(async () => {
    const result = await connection.request<StepResult>("reset", { task, reward, seed: Number(seed) });
    byId("history").replaceChildren();
    return result;
  });
}

function act(action: Action): Promise<void> {
  return show(async () => {
    const result = await connection.request<StepResult>("step", action);
    addToHistory(action, result);
    return result;
  });
}

buildKnobs(act);
byId("restore").addEventListener("click", () => act({ intent: "restore_best" }));
byId("submit").addEventListener("click", () => act({ intent: "submit" }));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (main.ariaBusy !== "true") void startEpisode();
});
void startEpisode();
