// Unpacks the page's data and starts its view. A view returns the function that draws it in the current language.

const VIEWS = { viewer: viewerPage, home: homePage, play: playPage, hand: handPage, reversi: reversiPage };
const LINKS = [["/", "review", ["home", "viewer"]], ["/play", "play", ["play"]], ["/hand", "question", ["hand"]], ["/reversi", "reversi", ["reversi"]]];

const packed = Uint8Array.from(atob(document.body.dataset.packed), (letter) => letter.charCodeAt(0));
const pageData = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
document.documentElement.lang = language;
document.body.append(tileSprites());

if (pageData.page === "table") {
  tablePage(pageData);
} else {
  const [header, root] = [html("header"), html("main")];
  document.body.append(header, root);
  const drawView = VIEWS[pageData.page](pageData, root);
  const speak = (chosen) => {
    document.documentElement.lang = language = chosen;
    const other = language === "ja" ? "en" : "ja";
    show(header,
      html("b", { class: "brand" }, "sakiyomi"),
      html("nav", null, pageData.live && LINKS.map(([href, name, pages]) => html("a", { href, "aria-current": pages.includes(pageData.page) && "page" }, say(name)))),
      button(say("otherLanguage"), () => (remembered("language", other), speak(other)), { class: "quiet", lang: other, "data-do": "language" }));
    drawView();
  };
  speak(language);
}
