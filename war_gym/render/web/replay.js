
// Steps through the frames of a finished game.

const { frames, names } = data;
const [ROUND_MS, WAR_MS] = [900, 2400];
const last = frames.length - 1;
let [at, timer] = [0, null];

function show(index) {
  at = Math.max(0, Math.min(last, index));
  const chosen = byId("view").value;
  const viewer = chosen === "taker" ? (frames[at].taker ?? names.length) : Number(chosen);
  const allShown = viewer === names.length;
  const frame = { ...frames[at], ...frames[at].views[viewer] };
  drawTable(frame);
  const whose = allShown ? "Every card is shown." : `As ${names[viewer]} could remember them.`;
  drawDecks(frame, frame.order, whose);
  drawPot(frame.order, frame.meetings, allShown ? ["later met"] : undefined);
  drawPanel(frame, viewer);
  byId("scrub").value = at;
  byId("scrub").setAttribute("aria-valuetext", byId("round").textContent);
  byId("back").disabled = at === 0;
  byId("step").disabled = at === last;
  byId("next-war").disabled = nextWar() < 0;
}

const nextWar = () => frames.findIndex((frame, index) => index > at && frame.war);

function drawPanel(frame, viewer) {
  const [title, note] = [byId("panel-title"), byId("panel-note")];
  if (frame.taker === null) {
    title.textContent = "The game is over";
    note.textContent = "Drag the slider to look at any round. Its marks are the wars.";
    return drawAdvice(null);
  }
  const taker = names[frame.taker];
  title.textContent = frame.shuffled ? `${taker} shuffled the pot` : `How ${taker} put it under`;
  note.textContent = "The card on the left comes up first.";
  if (viewer === frame.taker) note.append(` Below each is what ${taker} could foresee.`);
  const followed = !frame.shuffled && frame.advice?.order === frame.order;
  const advice = frame.meetings ? frame.advice : null;
  drawAdvice(advice, followed ? "agrees:" : "would have played");
}

function pause() {
  clearTimeout(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function playFrom(index) {
  show(index);
  if (at === last) return pause();
  byId("play").textContent = "Pause";
  timer = setTimeout(() => playFrom(at + 1), frames[at].war ? WAR_MS : ROUND_MS);
}

function goTo(index) {
  pause();
  show(index);
}

byId("view").append(
  new Option("what the taker knows", "taker"),
  ...names.map((name, seat) => new Option(`what ${name} saw`, seat)),
  new Option("every card", names.length),
);
if (location.hash === "#every-card") byId("view").value = names.length;
byId("scrub").max = last;
frames.forEach((frame, index) => {
  if (!frame.war) return;
  const mark = byId("wars").appendChild(make("i", ""));
  mark.style.left = `${(100 * index) / last}%`;
});
byId("view").onchange = () => show(at);
byId("scrub").oninput = (event) => goTo(Number(event.target.value));
byId("back").onclick = () => goTo(at - 1);
byId("step").onclick = () => goTo(at + 1);
byId("next-war").onclick = () => goTo(nextWar());
byId("play").onclick = () => (timer ? pause() : playFrom(at === last ? 0 : at + 1));
document.onkeydown = (event) => {
  if (event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
  byId({ ArrowLeft: "back", ArrowRight: "step", w: "next-war", p: "play" }[event.key])?.click();
};
show(0);
