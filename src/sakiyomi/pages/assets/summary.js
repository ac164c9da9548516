// The figures of one game or of many, and the list of mistakes.

const SIZE_FILTERS = { all: ["small", "medium", "large"], mediumUp: ["medium", "large"], large: ["large"] };
const TREND_WINDOW = 10; // games in the running mean

const passes = (filter) => (decision) =>
  SIZE_FILTERS[filter.size].includes(decision.size) && ["all", decision.category].includes(filter.category);

function drawTrend(games) {
  const ratings = games.map((game) => game.rating);
  const low = Math.floor(ratings.reduce((one, other) => Math.min(one, other), 95) / 5) * 5;
  const x = (index) => (games.length > 1 ? 40 + (430 * index) / (games.length - 1) : 255);
  const y = (rating) => 130 - (120 * (rating - low)) / (100 - low);
  const running = ratings.map((_, index) => {
    const recent = ratings.slice(Math.max(0, index + 1 - TREND_WINDOW), index + 1);
    return `${x(index)},${y(recent.reduce((sum, rating) => sum + rating) / recent.length)}`;
  });
  return html("figure", null,
    html("figcaption", null, say("byGame")),
    svg("svg", { class: "trend", viewBox: "0 0 480 140", role: "img", "aria-label": say("byGame") },
      [low, (low + 100) / 2, 100].map((level) => [svg("line", { x1: 34, x2: 476, y1: y(level), y2: y(level) }), label(level, 30, y(level))]),
      svg("polyline", { points: running.join(" ") }),
      games.map((game, index) =>
        svg("circle", { cx: x(index), cy: y(game.rating), r: games.length > 100 ? 1.5 : 3 },
          svg("title", null, [game.source, say("places")[game.rank - 1], game.rating.toFixed(1)].filter(Boolean).join(" · "))))));
}

function drawPlacement({ placement, starts, scenes }, onChoose) {
  const expected = placement.map((chances) => chances.reduce((sum, chance, place) => sum + chance * (place + 1), 0));
  const x = (hand) => 46 + (422 * hand) / Math.max(1, placement.length - 1);
  const y = (place) => 10 + 33 * (place - 1);
  const tip = (hand) => [
    hand < starts.length ? handName(scenes[starts[hand]]) : say("theEnd"),
    ...placement[hand].map((chance, place) => `${say("places")[place]} ${percent(chance)}`),
  ].join(" · ");
  return html("figure", null,
    html("figcaption", null, say("byHand")),
    svg("svg", { class: "trend placement", viewBox: "0 0 480 120", role: "img", "aria-label": say("byHand") },
      [1, 2, 3, 4].map((place) => [svg("line", { x1: 38, x2: 476, y1: y(place), y2: y(place) }), label(say("places")[place - 1], 32, y(place))]),
      svg("polyline", { points: expected.map((place, hand) => `${x(hand)},${y(place)}`).join(" ") }),
      expected.map((place, hand) =>
        svg("circle", { cx: x(hand), cy: y(place), r: 4, onclick: () => onChoose({ scene: starts[hand] ?? scenes.length - 1 }) },
          svg("title", null, tip(hand))))));
}

function drawMistake(decision, scene, isCurrent, onChoose) {
  const move = (number) => moveName(decision.options[number].move);
  return html("li", null,
    button([
      html("span", { class: `tag ${decision.size}` }, percent(decision.gap)),
      html("span", { class: "where" }, `${handName(scene)} · ${say("turn", decision.turn)}`, html("small", null, classes(say(decision.category), decision.source))),
      html("span", { class: "moves" }, move(decision.played_option), " → ", move(decision.preferred_option)),
    ], () => onChoose(decision), { "aria-current": isCurrent && "true" }));
}

function drawSummary(data, { filter, position, onFilter, onChoose }) {
  const { summary, decisions, scenes } = data;
  const figure = (name, value) => html("div", null, html("b", null, value), html("small", null, say(name)));
  const choice = (name, choices) => field(say(name), select(name, choices, filter[name], ({ target }) => onFilter({ [name]: target.value })));
  const mistakes = decisions.filter(passes(filter)).sort((one, other) => other.gap - one.gap);
  const categories = Object.entries(summary.categories).map(([name, count]) => [name, `${say(name)} (${count})`]);
  return html("section", { class: "card summary" },
    html("h2", null, summary.name),
    html("div", { class: "figures" },
      figure("rating", summary.rating?.toFixed(1) ?? "–"),
      figure("agreement", percent(summary.agreement, 1)),
      figure("decisions", points(summary.count)),
      summary.trend && figure("games", points(summary.trend.length))),
    summary.trend && drawTrend(summary.trend),
    data.placement && drawPlacement(data, onChoose),
    html("div", { class: "fields" },
      choice("size", Object.keys(SIZE_FILTERS).map((name) => [name, say(name)])),
      choice("category", [["all", say("all")], ...categories])),
    html("ol", { class: "mistakes" }, mistakes.map((one) => drawMistake(one, scenes[one.scene], one.scene === position, onChoose))),
    !mistakes.length && html("p", null, say("noMistakes")),
    html("p", { class: "note" }, say("ratingHelp")));
}
