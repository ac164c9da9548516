// "What would you discard" for a typed hand.

function drawScore(name, score) {
  const yaku = score && Object.entries(score.yaku).map(([number, han]) => html("li", null, say("yaku")[number], html("b", null, han)));
  return [
    html("h2", null, say(name), " · ", score ? say("value", points(score.points)) : say("noYaku"),
      score && html("small", null, " ", say("hanFu", score.han, score.fu))),
    score && html("ul", { class: "yaku" }, yaku),
  ];
}

function drawAnswer(answer) {
  const { tiles, drawn, advice, accepts, shanten } = answer;
  return [
    svg("svg", { class: "table", viewBox: "-312 296 624 134" },
      drawOwnHand({ tiles, drawn }, { advice })),
    advice && [drawAdvice(advice, false), html("p", { class: "note" }, say("emptyRivers"))],
    accepts && html("section", { class: "card" },
      html("h2", null, `${distance(shanten)} · ${say("ukeire", answer.lines[0].ukeire)}`),
      html("p", { class: "tiles" }, html("span", null, accepts.map(tileIcon)))),
    shanten < 0 && html("section", { class: "card" }, drawScore("ron", answer.ron), drawScore("tsumo", answer.tsumo)),
  ];
}

function handPage(data, root) {
  let asked = { tiles: "", melds: "", indicators: "", seat_wind: 1, round_wind: 0, turn: 6 };
  let [answer, error] = [null, null];

  async function submit(event) {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(event.target));
    asked = { ...typed, seat_wind: +typed.seat_wind, round_wind: +typed.round_wind, turn: +typed.turn };
    [answer, error] = await ask("/api/hand", asked).then((found) => [found, null], (failure) => [null, failure.message]);
    draw();
  }

  function draw() {
    const text = (name, placeholder, more) =>
      field(say(name), html("input", { name, value: asked[name], placeholder, autocapitalize: "off", spellcheck: "false", ...more }));
    const wind = (name, words) => field(say(words), select(name, [...say("winds").entries()], asked[name]));
    show(root, html("div", { class: "narrow" },
      html("section", { class: "card" },
        html("h1", null, say("questionTitle")),
        html("form", { onsubmit: submit },
          html("div", { class: "fields" }, text("tiles", "34568m2356p40788s", { required: true })),
          html("div", { class: "fields" }, text("melds", "777z 123m"), text("indicators", "4s")),
          html("div", { class: "fields" },
            wind("seat_wind", "seatWind"),
            wind("round_wind", "roundWind"),
            field(say("turnNumber"), html("input", { name: "turn", type: "number", min: 1, max: 17, value: asked.turn, required: true })),
            html("button", { class: "primary" }, say("answer")))),
        notice(error)),
      answer && drawAnswer(answer)));
  }

  return draw;
}
