
// Lets a person order their pots. The server keeps the game, and judges every order.

const [ROUND_MS, WAR_MS, DRAG_PIXELS] = [1100, 2600, 8];
const SHUFFLE = "Random";
let state;
let choice; // an ordering's name, or the pot's cards
let order; // the cards as they lie on the screen
let lifted = null; // the place of a card that waits to be swapped
let skip = () => {};

// Gives null, and says why, if the server refuses or has stopped.
async function send(action, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ turn: state.turn, ...body }) };
  try {
    const response = await fetch(action, request);
    const answer = await response.json();
    complain(answer.error);
    if (response.ok) return answer;
    show(await (await fetch("state")).json());
  } catch {
    complain("The game does not answer. Is its command still running?");
  }
  return null;
}

function complain(message = "") {
  byId("problem").hidden = !message;
  byId("problem").textContent = message;
}

function setPanel(mode, title, note) {
  for (const each of ["asking", "waiting", "over"]) byId(each).hidden = each !== mode;
  byId("panel-title").textContent = title;
  byId("panel-note").textContent = note;
  byId("hand-over").disabled = mode !== "asking";
  byId("give-up").disabled = mode === "waiting";
  byId("options").replaceChildren();
  drawAdvice(null);
}

function draw(frame) {
  drawTable(frame);
  drawDecks(frame, frame.order, "As you could remember them.");
  drawPot(frame.order);
}

function show(next) {
  state = next;
  draw(state.frame);
  byId("recent").replaceChildren(...state.recent.map(recentRound).reverse());
  if (!state.options) {
    const hint = "The replay shows what every pot went on to meet.";
    return state.over ? setPanel("over", state.frame.news, hint) : setPanel("", "Stopped", "");
  }
  const how = "The card on the left comes up first. Drag a card, or pick two to swap them.";
  setPanel("asking", "In what order will the pot go under your deck?", how);
  byId("options").append(...state.options.map(optionButton));
  [choice, lifted] = [state.options[0].names[0], null];
  drawChoice(state.preview.order, state.preview.meetings);
}

function recentRound(frame) {
  const what = frame.shuffled ? "shuffled" : smallCards(frame.order);
  const words = make("span", "", make("strong", "", frame.war), ` ${frame.news}`);
  return make("li", "", make("span", "number", frame.round), words, what);
}

function optionButton({ names, title, order: cards }) {
  const label = [make("strong", "", title), make("small", "", names.join(", "))];
  const button = make("button", "option", ...label);
  button.dataset.order = cards;
  button.onclick = () => choose(names[0], cards);
  return button;
}

// The cards move at once, and their verdicts follow.
async function choose(next, cards, focus = null) {
  [choice, lifted] = [next, null];
  const turn = state.turn;
  const waiting = state.preview.meetings.map(([rivals, , sure]) => [rivals, "unknown", sure]);
  drawChoice(cards, waiting, focus);
  byId("pot").setAttribute("aria-busy", true);
  const preview = await send("preview", { order: next });
  if (!preview || choice !== next || turn !== state.turn || byId("asking").hidden) return;
  // The cards stay as they are, since one may be held or dragged by now.
  byId("pot").querySelectorAll(".verdict").forEach((label, place) => {
    const verdict = preview.meetings[place][1];
    [label.className, label.textContent] = [`verdict ${verdict}`, VERDICTS[verdict]];
  });
  byId("pot").removeAttribute("aria-busy");
}

function drawChoice(cards, meetings, focus = null) {
  order = split(cards);
  byId("pot").removeAttribute("aria-busy");
  drawPot(cards, meetings, undefined, choice === SHUFFLE ? undefined : cardButton);
  drawDecks(state.frame, cards, "As you could remember them.");
  for (const option of byId("options").children) {
    option.setAttribute("aria-pressed", option.dataset.order === cards);
  }
  if (focus !== null) cardButtons()[focus].focus({ preventScroll: true });
}

const cardButtons = () => [...byId("pot").querySelectorAll("button")];

function moveCard(from, to) {
  if (to < 0 || to >= order.length) return;
  const cards = [...order];
  cards.splice(to, 0, ...cards.splice(from, 1));
  choose(cards, cards.join(" "), to);
}

function pickCard(place) {
  if (lifted === null || lifted === place) {
    lifted = lifted === null ? place : null;
    return cardButtons()[place].setAttribute("aria-pressed", lifted !== null);
  }
  const cards = [...order];
  [cards[lifted], cards[place]] = [cards[place], cards[lifted]];
  choose(cards, cards.join(" "), place);
}

function cardButton(face, name, place) {
  const button = make("button", "held", face);
  let [start, dragged] = [null, false];
  button.setAttribute("aria-label", `${name}, place ${place + 1}. The arrow keys move it.`);
  button.setAttribute("aria-pressed", false);
  button.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    moveCard(place, place + step);
  };
  button.onclick = (event) => (dragged && event.detail) || pickCard(place);
  button.onpointerdown = (event) => {
    [start, dragged] = [event, false];
    button.setPointerCapture(event.pointerId);
  };
  button.onpointermove = (event) => {
    if (!start) return;
    const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
    dragged ||= Math.hypot(x, y) > DRAG_PIXELS;
    if (dragged) button.style.cssText = `translate:${x}px ${y}px;z-index:1`;
  };
  button.onpointerup = button.onpointercancel = (event) => {
    [start, button.style.cssText] = [null, ""];
    if (!dragged || event.type === "pointercancel") return;
    const under = document.elementFromPoint(event.clientX, event.clientY)?.closest("#pot > li");
    if (under) moveCard(place, [...byId("pot").children].indexOf(under));
  };
  return button;
}

// Show the rounds that went by one at a time, and then the next choice.
async function act(action, body) {
  if (byId("panel").inert) return;
  byId("panel").inert = true;
  const next = await send(action, body);
  byId("panel").inert = false;
  if (!next) return;
  let skipped = false;
  for (const frame of next.passed ?? []) {
    if (skipped) break;
    draw(frame);
    const [taker, how] = [data.names[frame.taker], frame.shuffled ? "shuffled the pot" : "put it under"];
    setPanel("waiting", `${taker} ${how}`, "Watch the order: you may meet these cards again.");
    byId("skip").focus({ preventScroll: true });
    skipped = await new Promise((resume) => {
      skip = () => resume(true);
      setTimeout(resume, frame.war ? WAR_MS : ROUND_MS);
    });
  }
  show(next);
  byId(state.over ? "again" : "put-under").focus({ preventScroll: true });
}

async function askForAdvice() {
  const turn = state.turn;
  const advice = await send("advice");
  if (!advice || turn !== state.turn || byId("asking").hidden) return;
  drawAdvice(advice);
  if (advice.ordering) choose(advice.ordering, advice.order);
}

function describeFinisher() {
  byId("finisher-note").textContent = data.finishers[byId("finisher").selectedIndex][1];
}

byId("finisher").append(...data.finishers.map(([name]) => new Option(name, name)));
byId("finisher").onchange = describeFinisher;
byId("put-under").onclick = () => act("move", { order: choice });
byId("ask").onclick = askForAdvice;
byId("skip").onclick = () => skip();
byId("hand-over").onclick = () => byId("finish-dialog").showModal();
byId("finish").onclick = () => act("finish", { player: byId("finisher").value });
byId("give-up").onclick = () => (state.over ? act("deal") : byId("deal-dialog").showModal());
byId("deal").onclick = byId("again").onclick = () => act("deal");
describeFinisher();
show(data.state);
