// Taking a log or a link, and going on to its review.

function homePage(data, root) {
  const status = html("div", null, notice(data.error));
  const megabytes = data.max_bytes / 2 ** 20;

  function askWhich(path, body, error) {
    const choose = (event) => (event.preventDefault(), open(path, body, event.target.game.value));
    show(status, notice(error), html("form", { class: "fields", onsubmit: choose },
      field(say("whichGame"), html("input", { name: "game", type: "number", min: 1, value: 1, required: true })),
      html("button", { class: "primary", "data-do": "choose" }, say("review"))));
  }

  async function open(path, body, game) {
    show(status, html("p", { class: "note", role: "status" }, say("working")));
    try {
      const answer = await ask(game ? `${path}&game=${game}` : path, body);
      if (answer.several) askWhich(path, body);
      else location.href = answer.address;
    } catch (error) {
      if (game) askWhich(path, body, error.message);
      else show(status, notice(error.message));
    }
  }

  function upload(file) {
    if (file?.size > data.max_bytes) show(status, notice(say("tooLarge", file.name, megabytes)));
    else if (file) open(`/api/logs?name=${encodeURIComponent(file.name)}`, file);
  }

  function follow(event) {
    event.preventDefault();
    open("/api/links?", { link: event.target.link.value });
  }

  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => event.dataTransfer.files.length && (event.preventDefault(), upload(event.dataTransfer.files[0])));
  addEventListener("pageshow", ({ persisted }) => persisted && show(status));
  return () =>
    show(root, html("section", { class: "card narrow" },
      html("h1", null, say("homeTitle")),
      html("label", { class: "drop" },
        html("span", { class: "tiles" }, ["1s", "0p", "7z"].map(tileIcon)),
        html("b", null, say("drop")),
        html("small", null, say("formats", megabytes)),
        html("input", { type: "file", onchange: ({ target }) => (upload(target.files[0]), (target.value = "")) })),
      html("form", { class: "fields", onsubmit: follow },
        field(say("link"), html("textarea", { name: "link", rows: 2, spellcheck: "false", required: true, placeholder: "https://tenhou.net/0/?log=…&tw=0" })),
        html("button", { class: "primary" }, say("review"))),
      status));
}
