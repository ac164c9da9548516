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
          svg("title", null, `${game.source} · ${say("places")[game.rank - 1]} · ${game.rating.toFixed(1)}`)))));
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

function drawSummary({ summary, decisions, scenes }, { filter, position, onFilter, onChoose }) {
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
    html("div", { class: "fields" },
      choice("size", Object.keys(SIZE_FILTERS).map((name) => [name, say(name)])),
      choice("category", [["all", say("all")], ...categories])),
    html("ol", { class: "mistakes" }, mistakes.map((one) => drawMistake(one, scenes[one.scene], one.scene === position, onChoose))),
    !mistakes.length && html("p", null, say("noMistakes")),
    html("p", { class: "note" }, say("ratingHelp")));
}
