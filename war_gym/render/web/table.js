// Draws the table, the decks and a pot. It knows no rule: Python sends every card and verdict.
// Text goes in as text nodes alone, so a player's name can never become markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const split = (text) => text.split(" ").filter(Boolean);

// A sign as well as a colour tells the verdicts apart.
const VERDICTS = {
  wins: "✓ Wins",
  loses: "✕ Loses",
  ties: "= War",
  either: "± Might win",
  down: "Face down in a war",
  unknown: "Can't tell",
  unplayed: "Never played",
};
// Each digit pair is a pip's column (0 to 2) and row (0 to 6).
const PIPS = {
  2: "10 16",
  3: "10 13 16",
  4: "00 20 06 26",
  5: "00 20 13 06 26",
  6: "00 20 03 23 06 26",
  7: "00 20 11 03 23 06 26",
  8: "00 20 11 03 23 15 06 26",
  9: "00 20 02 22 13 04 24 06 26",
  10: "00 20 11 02 22 04 24 15 06 26",
};

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function described(element, label) {
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", label);
  element.title = label;
  return element;
}

function card(name, look = "") {
  if (name === "?") return described(make("span", `card back ${look}`), "a card not seen");
  const face = make("span", `card ${look}`, make("b", "", name));
  face.dataset.length = name.length;
  return face;
}

function largeCard(name, look = "") {
  if (name === "?") return card(name, `large ${look}`);
  const middle = make("span", "middle");
  if (name in PIPS) {
    for (const [column, row] of split(PIPS[name])) {
      const pip = make("i", "pip");
      pip.style.cssText = `left:${column * 50}%;top:${(row * 100) / 6}%`;
      middle.append(pip);
    }
  } else {
    middle.append(make("i", ["J", "Q", "K"].includes(name) ? `crown ${name}` : "pip sole"));
  }
  const corners = [make("b", "corner", name), make("b", "corner turned", name)];
  return described(make("span", `card large ${look}`, middle, ...corners), name);
}

const smallCards = (text) => make("span", "cards", ...split(text).map((name) => card(name)));

// The first seat sits nearest, at the bottom.
const seatsFromTop = data.names.map((_, seat) => seat).reverse();

function drawTable(frame) {
  byId("table").classList.toggle("war", Boolean(frame.war));
  byId("round").textContent = frame.taker === null ? "Game over" : `Round ${frame.round}`;
  for (const part of ["war", "news", "detail"]) byId(part).textContent = frame[part];
  byId("seats").replaceChildren(...seatsFromTop.map((seat) => drawSeat(frame, seat)));
}

function drawSeat(frame, seat) {
  const held = frame.cards[seat];
  const share = make("span", "share", make("span", ""));
  share.firstChild.style.width = `${(100 * held) / frame.cards.reduce((a, b) => a + b)}%`;
  const count = make("span", "count", `${held} card${held === 1 ? "" : "s"}`);
  const title = make("small", "", data.titles[seat]);
  const who = make("div", "who", make("strong", "name", data.names[seat]), title, count, share);
  const laid = split(frame.piles[seat]).map((name) =>
    name.startsWith("(") ? largeCard(name.slice(1, -1), "down") : largeCard(name),
  );
  const stock = make("span", `card large ${frame.decks[seat] ? "back stock" : "empty"}`);
  const pile = make("div", "pile", ...laid);
  return make("div", `seat ${seat === frame.taker ? "taker" : ""}`, who, stock, pile);
}

function deckCards(text) {
  return split(text).flatMap((group) => {
    const names = group.split("~");
    if (names.length === 1) return [card(group)];
    const label = `shuffled together: ${names.join(", ")}`;
    const look = (at) => `mixed ${at < names.length - 1 ? "joined" : ""}`;
    return names.map((name, at) => described(card(name, look(at)), label));
  });
}

// `order` is the pot as it will go under.
function drawDecks(frame, order, note) {
  const rows = frame.decks.map(deckCards);
  const first = frame.taker === null ? Infinity : rows[frame.taker].length;
  const pot = split(order).map((name) => card(name, "landing"));
  rows[frame.taker]?.push(...pot);
  const places = Array.from({ length: Math.max(...rows.map((row) => row.length)) }, (_, place) => {
    const lands = place >= first && place < first + pot.length;
    const number = make("span", "number", lands ? "▼" : place % 5 === 4 || !place ? place + 1 : "");
    const cards = seatsFromTop.map((seat) => rows[seat][place] ?? make("span", "card empty"));
    return make("div", `place ${lands ? "lands" : ""}`, number, ...cards);
  });
  const names = seatsFromTop.map((seat) => make("span", "name", data.names[seat]));
  byId("decks").replaceChildren(
    make("div", "owners", make("span", "number"), ...names),
    make("div", "places", ...places),
  );
  const notes = [note, "Top card first; cards in one column will meet."];
  if (data.setAside) notes.push("But won cards are shuffled before they are played.");
  else if (rows.some((row) => pot.length && row.length < first + pot.length)) {
    notes.push("Empty places will hold cards that are yet to be won.");
  }
  byId("lineup-note").textContent = notes.join(" ");
}

function rivalCards(rivals) {
  const names = split(rivals);
  if (names.length > 2) return [make("span", "range", `${names[0]} to ${names.at(-1)}`)];
  return names.length === 2 ? [card(names[0]), "or", card(names[1])] : [card(names[0] ?? "?")];
}

// `verbs` head a card that is sure and one that is forecast; `wrap` can make a card a control.
function drawPot(order, meetings, verbs = ["will meet", "should meet"], wrap = (face) => face) {
  const places = split(order).map((name, place) => {
    const slot = make("li", "", wrap(largeCard(name), name, place));
    if (meetings) {
      const [rivals, verdict, sure] = meetings[place];
      const verb = make("span", "verb", verbs[sure || !rivals ? 0 : 1]);
      if (verdict !== "unplayed") slot.append(verb, make("span", "rival", ...rivalCards(rivals)));
      slot.append(make("span", `verdict ${verdict}`, VERDICTS[verdict]));
    }
    return slot;
  });
  byId("pot").classList.toggle("long", places.length > 4);
  byId("pot").replaceChildren(...places);
}

function drawAdvice(advice, verb = "would play") {
  byId("advice").hidden = !advice;
  if (!advice) return;
  const title = `Counter, our card-counting adviser, ${verb}`;
  const heading = advice.ordering ? [make("h3", "", title, smallCards(advice.order))] : [];
  byId("advice").replaceChildren(...heading, make("p", "", advice.reasons.join(" ")));
}

function drawHelp() {
  const legend = [
    [[card("K")], "known"],
    [[card("?")], "not seen"],
    [deckCards("9~4"), "shuffled: these cards, in some order"],
    [[card("7", "landing")], "▼ where the pot lands"],
  ];
  byId("legend").append(
    ...legend.map(([cards, words]) => make("li", "", make("span", "cards", ...cards), words)),
  );
  byId("rules").append(...data.rules.map((rule) => make("li", "", rule)));
  byId("players").append(...data.players.map((about) => make("p", "", about)));
  for (const [name, title] of Object.entries(data.orderings)) {
    byId("orderings").append(make("dt", "", name), make("dd", "", title));
  }
  byId("orderings-key").textContent = data.orderingsKey;
  // In a notebook's frame, following the link would load the notebook's own address.
  byId("help-link").onclick = (event) => {
    event.preventDefault();
    byId("help").scrollIntoView({ behavior: "smooth" });
  };
}

drawHelp();
