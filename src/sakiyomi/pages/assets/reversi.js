// Reversi against the model. The address holds the game: #colour=black&level=2&moves=f5d6

const REPLY_MILLISECONDS = 450; // at least, so that the eye can follow
const CHART = { width: 480, height: 130, left: 30 };
const chartX = (move) => CHART.left + (move * (CHART.width - CHART.left - 6)) / 60;

function drawMargins(course) {
  const reach = Math.max(8, ...course.map(({ margin }) => 8 * Math.ceil(Math.abs(margin) / 8)));
  const y = (margin) => CHART.height / 2 - (margin / reach) * (CHART.height / 2 - 8);
  return svg("svg", { class: "trend margins", viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img", "aria-label": say("evaluation") },
    [reach, 0, -reach].map((margin) => [
      svg("line", { x1: CHART.left, x2: CHART.width, y1: y(margin), y2: y(margin) }),
      svg("text", { x: CHART.left - 4, y: y(margin) }, signed(margin))]),
    svg("polyline", { points: course.map(({ margin }, move) => `${chartX(move)},${y(margin)}`).join(" ") }),
    svg("circle", { cx: chartX(course.length - 1), cy: y(course.at(-1).margin), r: 3 }));
}

function drawRouter(course, attentionExperts) {
  const bars = (weights, move) => weights.map((weight, expert) => {
    const above = weights.slice(0, expert).reduce((sum, one) => sum + one, 0);
    const place = { x: chartX(move) - 3, y: above * CHART.height, width: 6.4, height: weight * CHART.height };
    return svg("rect", { ...place, class: expert < attentionExperts ? "attention" : "feed", opacity: expert % 2 ? 0.6 : 1 },
      svg("title", null, `${move + 1}: ${percent(weight)}`));
  });
  return svg("svg", { class: "trend router", viewBox: `0 0 ${CHART.width} ${CHART.height}`, role: "img", "aria-label": say("router") },
    course.map(({ router }, move) => bars(router, move)));
}

function reversiPage(data, root) {
  let [colour, level, game, hint, error, latest] = ["black", 2, null, null, null, 0];

  // Only the latest request counts, so that undo and a new game overtake a slow reply.
  async function request(path, moves, take, pause = 0) {
    const number = ++latest;
    try {
      const [answer] = await Promise.all([ask(`/api/reversi/${path}`, { moves, level }), new Promise((done) => setTimeout(done, pause))]);
      if (number !== latest) return;
      error = null;
      take(answer);
    } catch (failure) {
      if (number === latest) error = failure.message;
    }
    draw();
  }

  function arrive(state) {
    [game, hint] = [state, null];
    history.replaceState(null, "", `#${new URLSearchParams({ colour, level, moves: game.moves })}`);
    const pause = matchMedia("(prefers-reduced-motion)").matches ? 0 : REPLY_MILLISECONDS;
    if (game.turn && game.turn !== colour) request("move", game.moves, arrive, pause);
  }

  const goTo = (moves) => request("state", moves, arrive);
  const lastOwnMove = () => game.course.slice(0, -1).findLastIndex(({ turn }) => turn === colour);

  function readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    colour = given.get("colour") === "white" ? "white" : "black";
    level = /^[0-4]$/.test(given.get("level")) ? +given.get("level") : level;
    goTo(given.get("moves") ?? "");
  }

  function drawSquare(square) {
    const name = "abcdefgh"[square % 8] + (1 + (square >> 3));
    const disc = { X: "black", O: "white" }[game.squares[square]];
    const margin = hint?.margins[name];
    const attributes = {
      "aria-label": classes(name, disc && say("colours")[disc]),
      disabled: game.turn !== colour || !game.legal.includes(name),
      class: margin !== undefined && margin === Math.max(...Object.values(hint.margins)) && "preferred",
    };
    const content = disc ? html("i", { class: classes("disc", disc, game.moves.endsWith(name) && "latest") }) : margin !== undefined && signed(Math.round(margin) || 0);
    return [square % 8 === 0 && html("small", null, name[1]), button(content, () => goTo(game.moves + name), attributes)];
  }

  function statusText() {
    const [black, white] = game.discs;
    if (game.turn) return classes(game.passed && say("passed", say("colours")[game.passed]), say(game.turn === colour ? "yourMove" : "thinking"));
    return black === white ? say("drawn") : say("wins", say("colours")[black > white ? "black" : "white"], Math.max(black, white), Math.min(black, white));
  }

  function drawPanel() {
    const change = (set) => ({ target }) => (set(target.value), goTo(game.moves));
    return [
      html("section", { class: "card" },
        html("div", { class: "figures" }, ["black", "white"].map((side, index) =>
          html("div", null, html("b", null, html("i", { class: `disc ${side}` }), game.discs[index]), html("small", null, say("colours")[side])))),
        html("p", { role: "status" }, statusText()),
        hint && html("p", { class: "note" }, say(hint.exact ? "exactNote" : "hintNote")),
        html("div", { class: "fields" },
          field(say("youPlay"), select("colour", Object.entries(say("colours")), colour, change((value) => (colour = value)))),
          field(say("level"), select("level", [...say("levels").entries()], level, change((value) => (level = +value)))))),
      html("section", { class: "card" }, html("h2", null, say("evaluation")), drawMargins(game.course)),
      data.attention_experts && html("figure", { class: "card" },
        html("h2", null, say("router")), drawRouter(game.course, data.attention_experts), html("figcaption", null, say("routerNote"))),
      game.moves !== "" && html("section", { class: "card" }, html("h2", null, say("transcript")), html("small", { class: "transcript" }, game.moves)),
    ];
  }

  function draw() {
    const newGame = button(say("newGame"), () => goTo(""), { "data-do": "new" });
    if (!game) return show(root, error && html("section", { class: "card narrow" }, notice(error), newGame));
    show(root, html("div", { class: "split reversi", "data-turn": game.turn ?? "over" },
      html("div", { class: "stage" },
        html("div", { class: "squares" }, [..." abcdefgh"].map((letter) => html("small", null, letter)), [...game.squares].map((_, square) => drawSquare(square))),
        html("div", { class: "actions" },
          newGame,
          button(say("undo"), () => goTo(game.moves.slice(0, 2 * lastOwnMove())), { disabled: lastOwnMove() < 0, "data-do": "undo" }),
          error && button(say("retry"), () => goTo(game.moves)),
          button(say("hint"), () => request("hint", game.moves, (answer) => (hint = answer)), { disabled: game.turn !== colour, "data-do": "hint" }))),
      html("div", { class: "side" }, notice(error), drawPanel())));
  }

  addEventListener("hashchange", readAddress);
  readAddress();
  return draw;
}
