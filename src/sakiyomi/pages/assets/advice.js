// A position's options side by side, with the numbers behind them.

const OPTIONS_SHOWN = 4;

function moveName({ kind, tile, using }) {
  if (kind === "discard") return tileIcon(tile);
  return [say(kind), " ", using.length ? using.map(tileIcon) : /(added|closed)_kan/.test(kind) && tileIcon(tile)];
}

const distance = (shanten) => (shanten ? say("shanten", shanten) : say("tenpai"));

function drawValue({ value, value_is_exact, shanten }) {
  if (value === null) return null;
  const rough = shanten > 0 || !value_is_exact ? "≈" : "";
  return html("span", { title: say("valueHelp") }, value ? rough + say("value", points(value)) : say("noYaku"));
}

function drawDanger({ ground, risk, cost }) {
  const level = risk >= 0.08 ? "high" : risk >= 0.03 ? "some" : risk === 0 || ground === "genbutsu" ? "none" : "";
  return html("div", { class: classes("danger", level), title: risk ? say("cost", points(cost)) : null },
    risk !== null && html("b", null, risk && risk < 0.0005 ? "<0.1%" : percent(risk, risk ? 1 : 0)),
    html("small", null, say(ground)));
}

function drawOption(option, number, advice, withDangers) {
  const isPreferred = number === advice.preferred_option;
  const accepts = Object.entries(option.accepts);
  return html("li", { class: classes("option", isPreferred && "preferred", number === advice.played_option && "played") },
    html("div", { class: "choice" },
      html("span", { class: "move" }, moveName(option.move),
        option.move.kind !== "discard" && option.discard && [html("small", null, ` ${say("then")} `), tileIcon(option.discard)]),
      html("span", { class: "meter" }, html("i", { style: `width: ${percent(option.probability, 1)}` })),
      html("b", null, percent(option.probability)),
      isPreferred && html("span", { class: "tag preferred" }, say("preferred")),
      number === advice.played_option && html("span", { class: "tag played" }, say("played"))),
    html("div", { class: "facts" },
      option.shanten !== null && [html("span", null, distance(option.shanten)), html("span", null, say("ukeire", option.ukeire))],
      drawValue(option),
      option.furiten && html("span", { class: "loss" }, say("furiten"))),
    html("div", { class: "accepts" }, accepts.map(([tile, left]) => html("span", { class: left ? null : "gone" }, tileIcon(tile), html("small", null, left)))),
    withDangers && html("div", { class: "dangers" }, option.dangers.map(drawDanger)));
}

function drawOpponents(opponents) {
  const state = ({ riichi, tenpai }) => (riichi ? say("riichi") : tenpai === null ? "–" : percent(tenpai));
  return html("div", { class: "opponents" },
    html("span", null, say("chanceOfTenpai"), html("small", null, `${say("dealIn")} ↓`)),
    html("div", { class: "dangers" }, opponents.map((opponent, index) =>
      html("div", { class: classes("danger", opponent.riichi || opponent.tenpai >= 0.5 ? "high" : opponent.tenpai >= 0.25 && "some") },
        html("small", null, say("opponents")[index]),
        html("b", null, state(opponent))))));
}

function drawAdvice(advice, withDangers = true) {
  const isShown = (number) => number < OPTIONS_SHOWN || number === advice.played_option || number === advice.preferred_option;
  const rows = (wanted) => advice.options.map((option, number) => wanted(number) && drawOption(option, number, advice, withDangers));
  const list = html("ol", { class: classes("options", withDangers && "with-dangers") }, rows(isShown));
  const showAll = ({ target }) => (show(list, rows(() => true)), target.remove());
  return html("section", { class: "card advice" },
    advice.reason && html("p", { class: classes("reason", advice.size) },
      advice.size && html("span", { class: `tag ${advice.size}` }, `${say(advice.size)} · ${say(advice.category)}`),
      withTiles(advice.reason[language])),
    withDangers && drawOpponents(advice.opponents),
    list,
    list.children.length < advice.options.length && button(say("allOptions", advice.options.length), showAll, { class: "quiet" }));
}
