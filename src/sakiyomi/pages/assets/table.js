// A scene as a picture. Each seat's side is drawn as if at the bottom, and then turned into place.

const RIVER_TILE = 32; // widths; a tile is 4/3 as high
const HAND_TILE = 28;
const OWN_TILE = 43;
const EDGE = 302; // where the hands stand, from the centre

const placed = (name, x, y, width, attributes) =>
  svg("use", { href: tileLink(name), x, y, width, height: (width * 4) / 3, ...attributes });
// On its side, with the lower left corner at (x, bottom).
const turned = (name, x, bottom, width, attributes) =>
  placed(name, 0, 0, width, { transform: `translate(${x} ${bottom}) rotate(-90)`, ...attributes });
const label = (text, x, y, attributes) => svg("text", { x, y, ...attributes }, text);

function drawRiver(river, isLatest) {
  const height = (RIVER_TILE * 4) / 3;
  let x = 0;
  return river.map((discard, index) => {
    const row = Math.min(2, Math.floor(index / 6));
    if (index === 6 * row) x = -3 * RIVER_TILE;
    const [left, top] = [x, 104 + row * height];
    const [width, tall] = discard.riichi ? [height, RIVER_TILE] : [RIVER_TILE, height];
    const box = { x: left, y: top + (height - tall) / 2, width, height: tall, rx: 4 };
    x += width;
    return svg("g", { class: classes("discard", discard.called && "called", discard.riichi && "riichi") },
      discard.riichi ? turned(discard.tile, left, box.y + tall, RIVER_TILE) : placed(discard.tile, left, top, RIVER_TILE),
      discard.tsumogiri && svg("rect", { ...box, class: "tsumogiri" }),
      isLatest && index === river.length - 1 && svg("rect", { ...box, class: "latest" }));
  });
}

// From the right-hand corner leftward. Returns the tiles and where they end.
function drawMelds(melds) {
  let x = EDGE;
  const drawn = melds.map((meld) => {
    const tiles = [...meld.tiles.entries()].reverse().map(([index, name]) => {
      x -= index === meld.turned ? (HAND_TILE * 4) / 3 : HAND_TILE;
      if (index !== meld.turned) return placed(name, x, EDGE - (HAND_TILE * 4) / 3, HAND_TILE);
      return [turned(name, x, EDGE, HAND_TILE), meld.added && turned(meld.added, x, EDGE - HAND_TILE, HAND_TILE)];
    });
    x -= 4;
    return svg("g", { class: "meld" }, tiles);
  });
  return [drawn, x];
}

function drawHand(seat, faceUp, right) {
  const left = Math.min(-240, right - (seat.tiles.length + 1.5) * HAND_TILE);
  const tile = (name, x) => placed(faceUp ? name : "?", left + x * HAND_TILE, EDGE - (HAND_TILE * 4) / 3, HAND_TILE);
  return svg("g", { class: "hand" }, seat.tiles.map(tile), seat.drawn && tile(seat.drawn, seat.tiles.length + 0.25));
}

function drawSide(scene, number, view) {
  const [seat, side] = [scene.seats[number], (number - view.seat + 4) % 4];
  const [melds, right] = drawMelds(seat.melds);
  const wind = (number - scene.round + 16) % 4;
  const upright = (x, y) => (side === 2 ? { transform: `rotate(180 ${x} ${y})`, "text-anchor": x ? "end" : null } : {});
  const name = [...view.names[number]];
  const isLatest = scene.last.seat === number && scene.last.kind === "discard";
  const isWonOn = scene.last.kind === "win" && scene.last.source === number && scene.last.seat !== number;
  return svg("g", { transform: `rotate(${-90 * side})`, "data-seat": number },
    drawRiver(seat.river, isLatest || isWonOn),
    melds,
    side > 0 && drawHand(seat, view.reveal || seat.shown, right),
    label(name.slice(0, 24).join("") + (name.length > 24 ? "…" : ""), -240, 251, { class: "name", ...upright(-240, 251) }),
    label(`${say("windLetters")[wind]} ${points(seat.score)}`, 0, 76, { class: classes("score", !wind && "dealer"), ...upright(0, 76) }),
    seat.riichi && [svg("rect", { x: -40, y: 89, width: 80, height: 7, rx: 3, fill: "#fff" }), svg("circle", { cy: 92.5, r: 2.6, fill: RED })]);
}

function drawCentre(scene) {
  const counter = (x, dot, count) => [
    svg("rect", { x, y: 34, width: 22, height: 6, rx: 3, fill: "#fff" }),
    svg("circle", { cx: x + 11, cy: 37, r: 2, fill: dot }),
    label(`×${count}`, x + 24, 38, { class: "small", "text-anchor": "start" }),
  ];
  return svg("g", { class: "centre" },
    svg("rect", { x: -100, y: -100, width: 200, height: 200, rx: 12 }),
    label(roundName(scene), 0, -44, { class: "round" }),
    svg("g", { class: "indicators" }, [0, 1, 2, 3, 4].map((index) => placed(scene.indicators[index] ?? "?", 23 * index - 57.5, -28, 23))),
    label(say("tilesLeft", scene.left), 0, 18, { class: "small" }),
    counter(-54, RED, scene.sticks),
    counter(8, INK, scene.honba));
}

// The viewer's own tiles, large, under the bars of `view.advice`. `view.onTile` makes those of `view.moves` playable.
function drawOwnHand(seat, view) {
  const [top, barRoom] = [EDGE + 62, 40];
  const held = [...seat.tiles, ...(seat.drawn ? [seat.drawn] : [])];
  const isFor = (move, name, isDrawn) => move.kind === "discard" && move.tile === name && (move.index === 37) === isDrawn;
  return held.map((name, index) => {
    const isDrawn = index === seat.tiles.length;
    const x = -305 + index * OWN_TILE + 8 * isDrawn;
    const isLastCopy = held[index + 1] !== name || index + 1 === seat.tiles.length;
    const number = isDrawn || isLastCopy ? (view.advice?.options.findIndex((one) => isFor(one.move, name, isDrawn)) ?? -1) : -1;
    const chance = view.advice?.options[number]?.probability;
    const move = view.moves?.find((one) => isFor(one, name, isDrawn));
    const height = Math.max(1.5, chance * barRoom);
    const playable = move && {
      role: "button",
      tabindex: 0,
      onclick: () => view.onTile(move),
      onkeydown: (event) => event.key === "Enter" && view.onTile(move),
    };
    const isBarred = !move && view.moves?.some((one) => one.kind === "discard");
    return svg("g", { class: classes("own", isBarred && "barred"), "aria-label": name, ...playable },
      move && svg("rect", { x, y: EDGE, width: OWN_TILE, height: 126, fill: "transparent" }), // a larger target
      placed(name, x, top, OWN_TILE),
      number >= 0 && [
        svg("rect", { x: x + 7, y: top - 4 - height, width: OWN_TILE - 14, height, rx: 2, class: classes("bar", number === view.advice.preferred_option && "preferred") }),
        chance >= 0.005 && label(percent(chance), x + OWN_TILE / 2, top - 13 - height, { class: "chance" }),
        number === view.advice.played_option && svg("rect", { x, y: top, width: OWN_TILE, height: (OWN_TILE * 4) / 3, rx: 5, class: "played" }),
      ]);
  });
}

// Options that are no discard have no tile to stand over. Calls of one kind share a bar.
function drawOtherChances(advice) {
  const kinds = Map.groupBy(advice.options.filter((option) => option.move.kind !== "discard"), (option) => option.move.kind);
  return [...kinds].map(([kind, options], index) => {
    const chance = options.reduce((sum, option) => sum + option.probability, 0);
    const holds = (number) => options.includes(advice.options[number]);
    const box = { x: -256 + 118 * index, y: 268, height: 30, rx: 6 };
    return svg("g", { class: "pill" },
      svg("rect", { ...box, width: 114, class: "track" }),
      svg("rect", { ...box, width: 114 * chance, class: classes("bar", holds(advice.preferred_option) && "preferred") }),
      holds(advice.played_option) && svg("rect", { ...box, width: 114, class: "played" }),
      label(`${say(kind === "nine_terminals" ? "abort" : kind)} ${percent(chance)}`, box.x + 57, 284));
  });
}

function drawTable(scene, view) {
  return svg("svg", { class: "table", viewBox: "-312 -312 624 742", role: "group", "aria-label": say("table") },
    drawCentre(scene),
    scene.seats.map((_, number) => drawSide(scene, number, view)),
    view.advice && drawOtherChances(view.advice),
    drawOwnHand(scene.seats[view.seat], view));
}

function scoreRows(rows) {
  return html("table", { class: "scores" }, rows.map((cells) => html("tr", null, cells.map((cell) => html("td", null, cell)))));
}

function describeWin(result, scene, names) {
  const seat = scene.seats[result.seat];
  const isTsumo = result.seat === result.source;
  const melds = seat.melds.map((meld) => html("span", null, [...meld.tiles, ...(meld.added ? [meld.added] : [])].map(tileIcon)));
  return [
    html("h2", null, say(isTsumo ? "tsumo" : "ron"), " · ", html("bdi", null, names[result.seat]),
      !isTsumo && html("small", null, " ", say("from", names[result.source]))),
    html("p", { class: "tiles" }, html("span", null, seat.tiles.map(tileIcon)), html("span", null, tileIcon(seat.drawn)), melds),
    html("ul", { class: "yaku" }, result.yaku.map(([yaku, han]) => html("li", null, say("yaku")[yaku], !result.yakuman && html("b", null, han)))),
    result.ura.length > 0 && html("p", null, say("ura"), " ", result.ura.map(tileIcon)),
    html("p", null, result.yakuman ? [say("yakuman", result.yakuman), " · "] : result.fu > 0 && result.han > 0 && [say("hanFu", result.han, result.fu), " · "], html("b", null, say("value", points(result.points)))),
  ];
}

function drawResults(scene, names) {
  const [first] = scene.results;
  const delta = (seat) => scene.results.reduce((sum, result) => sum + result.deltas[seat], 0);
  return html("section", { class: "card result" },
    scene.results.map((result) => (result.kind === "win" ? describeWin(result, scene, names) : html("h2", null, say(result.kind)))),
    scoreRows(names.map((name, seat) => [
      name,
      first.kind === "exhaustive_draw" ? say(first.tenpai[seat] ? "tenpai" : "noten") : "",
      delta(seat) ? html("b", { class: delta(seat) > 0 ? "gain" : "loss" }, signed(delta(seat))) : "",
      points(scene.seats[seat].score),
    ])));
}

function drawFinalScores(scores, names) {
  const order = [0, 1, 2, 3].sort((one, other) => scores[other] - scores[one]);
  return html("section", { class: "card final" },
    html("h2", null, say("finalScores")),
    scoreRows(order.map((seat, place) => [names[seat], say("places")[place], points(scores[seat])])));
}

function tablePage({ scene, names, seat }) {
  document.body.append(drawTable(scene, { seat, names, reveal: true }));
  document.body.classList.add("bare");
}
