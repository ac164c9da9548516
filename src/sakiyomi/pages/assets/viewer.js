// Stepping through a game's scenes, with the review if there is one. The address's #number holds the position.

const SWIPE_PIXELS = 40;
const WHEEL_PIXELS = 40;

function viewerPage(data, root) {
  const { scenes, decisions = [], starts } = data;
  const decisionAt = new Map(decisions.map((decision) => [decision.scene, decision]));
  const linked = () => (/^#\d+$/.test(location.hash) ? Math.min(+location.hash.slice(1), scenes.length - 1) : null);
  const state = {
    position: linked() ?? decisions[0]?.scene ?? 0,
    seat: data.seat,
    reveal: !data.summary,
    tab: data.summary && linked() === null ? "summary" : "move",
    filter: { size: "all", category: "all" },
  };
  const stops = {
    event: starts && (() => [...scenes.keys()]),
    decision: starts && data.summary && (() => [...decisionAt.keys()]),
    mistake: data.summary && (() => decisions.filter(passes(state.filter)).map((decision) => decision.scene)),
    hand: starts && (() => [...starts, scenes.length - 1]),
  };
  const [board, steppers, tools, side] = ["board", "steppers", "tools", "side"].map((name) => html("div", { class: name }));
  const target = (unit, way) => (way > 0 ? stops[unit]().find((at) => at > state.position) : stops[unit]().findLast((at) => at < state.position));
  let saving;

  function go(position) {
    if (position == null) return;
    Object.assign(state, { position, tab: "move" });
    clearTimeout(saving); // browsers limit how often the address may change
    saving = setTimeout(() => history.replaceState(null, "", `#${state.position}`), 120);
    draw();
  }

  const step = (unit, way) => go(target(stops[unit] ? unit : starts ? "event" : "mistake", way));
  const change = (changes) => (Object.assign(state, changes), draw());

  function drawMove(scene, names) {
    const decision = decisionAt.get(state.position);
    return [
      decision?.source && html("p", { class: "note" }, decision.source),
      decision && drawAdvice(decision),
      scene.results && drawResults(scene, names),
      state.position === scenes.length - 1 && data.final_scores && drawFinalScores(data.final_scores, names),
      data.summary && !decision && !scene.results && html("p", { class: "card note" }, say("noDecision")),
      starts && html("p", { class: "note keys" }, say("keys")),
    ];
  }

  function drawPanel(scene, names) {
    const tab = (name) => button(say(name), () => change({ tab: name }), { role: "tab", "aria-selected": String(state.tab === name), "data-tab": name });
    const onChoose = (decision) => (go(decision.scene), board.scrollIntoView({ block: "nearest" }));
    const onFilter = (changes) => change({ filter: { ...state.filter, ...changes } });
    show(side,
      data.note && html("p", { class: "card note", role: "note" }, say("logNote", data.note)),
      data.summary && html("div", { class: "tabs" },
        html("div", { role: "tablist" }, tab("move"), tab("summary")),
        data.live && html("a", { href: `?seat=${state.seat}&save=1`, download: "review.html" }, say("save"))),
      state.tab === "summary" || !scene ? drawSummary(data, { ...state, onFilter, onChoose }) : drawMove(scene, names));
  }

  function draw() {
    const scene = scenes[state.position];
    const names = scene?.names ?? data.names;
    if (scene) show(board, drawTable(scene, { seat: scene.seat ?? state.seat, names, reveal: state.reveal, advice: decisionAt.get(state.position) }));
    for (const one of steppers.querySelectorAll("button")) {
      one.setAttribute("aria-disabled", target(one.dataset.unit, +one.dataset.way) === undefined);
    }
    tools.querySelector("[name=reveal]").checked = state.reveal;
    if (starts) tools.querySelector("[name=hand]").value = starts.findLast((start) => start <= state.position);
    drawPanel(scene, names);
  }

  function chooseSeat({ target: { value } }) {
    if (data.summary) location.href = `?seat=${value}#${state.position}`;
    else change({ seat: +value });
  }

  function drawControls() {
    const arrow = (unit, way) =>
      button(way < 0 ? "‹" : "›", () => step(unit, way), {
        "data-unit": unit,
        "data-way": way,
        "aria-label": say(way < 0 ? "previous" : "next", say(unit).toLowerCase()),
      });
    show(steppers, Object.keys(stops).filter((unit) => stops[unit]).map((unit) =>
      html("div", { class: "stepper" }, arrow(unit, -1), html("span", null, say(unit)), arrow(unit, 1))));
    show(tools,
      starts && select("hand", starts.map((start) => [start, handName(scenes[start])]), null, ({ target }) => go(+target.value)),
      starts && (data.live || !data.summary) && select("seat", [...data.names.entries()].filter(([seat]) => !data.summary || data.shown_seats.includes(seat)), state.seat, chooseSeat),
      html("label", null, html("input", { type: "checkbox", name: "reveal", onchange: ({ target }) => change({ reveal: target.checked }) }), say("showHands")));
  }

  addEventListener("hashchange", () => go(linked()));
  addEventListener("keydown", (event) => {
    if (event.target.matches("select") || event.ctrlKey || event.metaKey || event.altKey) return;
    const across = event.shiftKey ? "mistake" : "event";
    const keys = { ArrowLeft: [across, -1], ArrowRight: [across, 1], ArrowUp: ["decision", -1], ArrowDown: ["decision", 1], PageUp: ["hand", -1], PageDown: ["hand", 1] };
    if (event.key === "h") change({ reveal: !state.reveal });
    if (keys[event.key]) event.preventDefault(), step(...keys[event.key]);
  });
  let [rolled, touched] = [0, null];
  board.addEventListener("wheel", (event) => {
    if (event.ctrlKey) return;
    event.preventDefault();
    rolled += event.deltaMode ? WHEEL_PIXELS * event.deltaY : event.deltaY;
    if (Math.abs(rolled) >= WHEEL_PIXELS) step("event", Math.sign(rolled)), (rolled = 0);
  }, { passive: false });
  board.addEventListener("pointerdown", (event) => (touched = event.clientX));
  board.addEventListener("pointerup", ({ clientX }) => {
    if (touched !== null && Math.abs(clientX - touched) >= SWIPE_PIXELS) step("decision", Math.sign(touched - clientX));
    touched = null;
  });

  show(root, html("div", { class: "split" }, html("div", { class: "stage" }, board, steppers, tools), side));
  return () => (drawControls(), draw());
}
