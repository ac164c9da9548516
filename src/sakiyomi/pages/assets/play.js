// A game against agents. The server keeps it, and the address's #key finds it again.

const SCENE_MILLISECONDS = 130;

function playPage(data, root) {
  let key = location.hash.slice(1) || remembered("game");
  let [game, shown, hint, error, busy] = [null, 0, null, null, false];
  const path = (part = "") => `/api/games/${encodeURIComponent(key)}${part}`;

  async function attempt(work) {
    if (busy) return;
    [busy, error] = [true, null];
    try {
      await work();
    } catch (failure) {
      error = failure.message;
      if (failure.status === 404) forget();
    }
    busy = false;
    draw();
  }

  function forget() {
    key = game = null;
    remembered("game", "");
    history.replaceState(null, "", location.pathname);
  }

  // Play the news scene by scene, stopping at a hand's result.
  function advance(to) {
    const current = game;
    shown = to;
    if (shown === game.scenes.length - 1 || game.scenes[shown].results) return;
    const pause = matchMedia("(prefers-reduced-motion)").matches ? 0 : SCENE_MILLISECONDS;
    setTimeout(() => game === current && (advance(to + 1), draw()), pause);
  }

  async function load() {
    [game, hint] = [await ask(path()), null];
    shown = game.scenes.length - 1;
    history.replaceState(null, "", `#${key}`);
  }

  function start(event) {
    event.preventDefault();
    const { opponent, length, seat } = Object.fromEntries(new FormData(event.target));
    attempt(async () => {
      ({ key } = await ask("/api/games", { opponent, length, seat: seat === "" ? null : +seat }));
      remembered("game", key);
      await load();
      advance(0);
    });
  }

  const make = (move) =>
    attempt(async () => {
      [game, hint] = [await ask(path("/moves"), { number: game.number, action: move.index }), null];
      advance(0);
    });
  const askHint = () => attempt(async () => (hint = await ask(path("/hint"))));
  const review = () => attempt(async () => (location.href = (await ask(path("/review"), {})).address));

  function drawForm() {
    const lengths = ["hanchan", "east", "hand"].map((length, index) => [length, say("lengths")[index]]);
    return html("section", { class: "card narrow" },
      html("h1", null, say("playTitle")),
      html("form", { class: "fields", onsubmit: start },
        field(say("opponent"), select("opponent", data.opponents.map((name) => [name, name]))),
        field(say("length"), select("length", lengths)),
        field(say("seat"), select("seat", [["", say("random")], ...say("winds").entries()])),
        html("button", { class: "primary" }, say("start"))),
      notice(error));
  }

  function drawActions(scene, moves, isOver) {
    if (isOver) return [button(say("reviewGame"), review, { class: "primary", "data-do": "review" }), button(say("newGame"), () => (forget(), draw()))];
    if (scene.results) return button(say("continue"), () => (advance(shown + 1), draw()), { class: "primary", "data-do": "continue" });
    const others = moves.filter((move) => move.kind !== "discard");
    return [
      others.map((move) => button(moveName(move), () => make(move), { class: move.kind === "pass" ? null : "primary", "data-do": move.kind })),
      others.length < moves.length && html("span", { class: "note" }, say("chooseTile")),
      moves.length > 0 && button(say("hint"), askHint, { "data-do": "hint" }),
    ];
  }

  function draw() {
    if (!game) return show(root, !key || error ? drawForm() : null);
    const [scene, isPresent] = [game.scenes[shown], shown === game.scenes.length - 1];
    const [moves, isOver] = [isPresent ? game.moves : [], isPresent && game.final_scores];
    show(root, html("div", { class: "split", "data-number": isPresent && game.number },
      html("div", { class: "stage" },
        html("div", { class: "board" }, drawTable(scene, { seat: game.seat, names: game.names, advice: hint, moves, onTile: make })),
        html("div", { class: "actions" }, drawActions(scene, moves, isOver))),
      html("div", { class: "side" },
        notice(error),
        scene.results && drawResults(scene, game.names),
        isOver && drawFinalScores(game.final_scores, game.names),
        hint && drawAdvice(hint),
        !isOver && html("div", { class: "tools" },
          button(say("endAndReview"), () => confirm(say("confirmEnd")) && review(), { class: "quiet" }),
          button(say("newGame"), () => confirm(`${say("newGame")}?`) && (forget(), draw()), { class: "quiet" })))));
  }

  if (key) attempt(load);
  return draw;
}
