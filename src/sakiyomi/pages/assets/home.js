// Taking a log or a link, and going on to its review.

function homePage(data, root) {
  const status = html("div", null, notice(data.error));
  const megabytes = data.max_bytes / 2 ** 20;

  async function open(path, body) {
    show(status, html("p", { class: "note", role: "status" }, say("working")));
    try {
      location.href = (await ask(path, body)).address;
    } catch (error) {
      show(status, notice(error.message));
    }
  }

  function upload(file) {
    if (file?.size > data.max_bytes) show(status, notice(say("tooLarge", file.name, megabytes)));
    else if (file) open(`/api/logs?name=${encodeURIComponent(file.name)}`, file);
  }

  function follow(event) {
    event.preventDefault();
    open("/api/links", { link: event.target.link.value });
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
        field(say("link"), html("input", { name: "link", required: true, placeholder: "https://tenhou.net/0/?log=…&tw=0" })),
        html("button", { class: "primary" }, say("review"))),
      status));
}
