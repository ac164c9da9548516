// The tiles, drawn from strokes and shapes on a 60 x 80 face, so that they need no font.

const [INK, RED, GREEN, BLUE] = ["#1d2430", "#c4262e", "#17713f", "#1f4e9c"];

// Each in a square of 100.
const CHARACTERS = {
  1: "M8 54H92",
  2: "M22 28H78M8 78H92",
  3: "M18 16H82M25 50H75M8 86H92",
  4: "M12 20V86M12 20H88V86M12 80H88M39 20Q39 52 26 62M61 20V50Q61 58 70 58H86",
  5: "M18 14H82M45 14L34 86M20 48H70L66 86M6 86H94",
  6: "M48 6L53 22M8 34H92M36 54Q28 76 12 90M62 54Q78 70 88 90",
  7: "M8 50L92 34M40 8V74Q40 88 54 88H86",
  8: "M38 22Q36 62 8 88M58 14Q64 62 94 88",
  9: "M12 36H64V76Q64 88 76 88H92V72M40 8Q42 64 10 92",
  man: "M10 13H90M34 3V22M66 3V22M24 30H76V56H24ZM24 43H76M50 30V82M14 97V67H86V90Q86 97 76 96M30 85L68 80M64 75L71 88",
  east: "M12 18H88M24 33H76V63H24ZM24 48H76M50 3V98M48 64Q32 82 8 91M52 64Q68 82 92 91",
  south: "M10 18H90M50 3V34M14 97V35H86V88Q86 97 74 96M37 44L42 55M63 44L58 55M31 59H69M29 74H71M50 59V93",
  west: "M8 12H92M15 37V93M15 37H85V93M15 87H85M39 12V44Q39 62 26 70M61 12V58Q61 66 70 66H84",
  north: "M36 6V94M10 36H36M5 80L36 65M62 6V80Q62 91 72 91H94V76M91 28Q78 40 62 47",
  green:
    "M14 11H42Q32 33 5 45M15 23L25 31M54 5Q66 31 96 43M76 7L64 17M89 19L76 29M19 48H41V61H21L19 74H42Q42 97 27 95" +
    "M59 47Q59 60 51 65M59 47H76V58Q76 63 91 62M54 73H83Q72 91 51 98M58 78Q72 92 93 97",
  red: "M13 28V68M13 28H87V68M13 63H87M50 2V99",
};

// Small corner marks for readers of Latin script, 6 wide and 10 high.
const MARKS = {
  1: "M1 2L3.5 0V10",
  2: "M0 2Q3-2 5.5 2Q6 4 0 10H6",
  3: "M0 1Q6-1.5 5.5 2.5Q5 4.8 2.5 4.8Q6 5 6 7.5Q5 12 0 9",
  4: "M4.5 10V0L0 7H6.5",
  5: "M5.5 0H1L.5 4.5Q6 3 6 7Q5.5 12 0 9",
  6: "M5 0Q0 1 0 7Q0 10 3 10T6 7T3 4T0 7",
  7: "M0 0H6L2 10",
  8: "M3 4.5Q.5 4.5 .5 2.2T3 0T5.5 2.2T3 4.5Q0 4.5 0 7.2T3 10T6 7.2T3 4.5",
  9: "M1 10Q6 9 6 3Q6 0 3 0T0 3T3 6T6 3",
  east: "M5.5 0H0V10H5.5M0 5H4.5",
  south: "M5.5 1Q0-1.5 0 2.5Q0 4.5 3 5T6 7.5Q5.5 12 0 9",
  west: "M-2 0L0 10L2.5 2L5 10L7 0",
  north: "M0 10V0L6 10V0",
};

const stroke = (d, colour, width, transform) =>
  svg("path", { d, transform, fill: "none", stroke: colour, "stroke-width": width, "stroke-linecap": "round", "stroke-linejoin": "round" });
const character = (name, colour, width, x, y, across, down) =>
  stroke(CHARACTERS[name], colour, width, `translate(${x} ${y}) scale(${across / 100} ${down / 100})`);
const mark = (name) => fill(stroke(MARKS[name], RED, 1.7, "translate(49.5 5)"), { style: "display: var(--marks)" }, []);
const grid = (xs, ys, colour) => ys.flatMap((y) => xs.map((x) => [x, y, colour]));

// By rank: the radius, then each dot.
const DOTS = [
  [21, [30, 40, GREEN]],
  [13, [30, 23, GREEN], [30, 57, BLUE]],
  [10.5, [16, 18, BLUE], [30, 40, RED], [44, 62, GREEN]],
  [10.5, [17, 23, BLUE], [43, 23, GREEN], [17, 57, GREEN], [43, 57, BLUE]],
  [9.5, [16, 18, BLUE], [44, 18, GREEN], [30, 40, RED], [16, 62, GREEN], [44, 62, BLUE]],
  [9, ...grid([19, 41], [16], GREEN), ...grid([19, 41], [44, 64], RED)],
  [7.5, [13, 13, GREEN], [30, 20, GREEN], [47, 27, GREEN], ...grid([20, 40], [48, 66], RED)],
  [7.8, ...grid([20, 40], [13.5, 31, 49, 66.5], BLUE)],
  [7.6, ...grid([13, 30, 47], [17], BLUE), ...grid([13, 30, 47], [40], RED), ...grid([13, 30, 47], [63], GREEN)],
];

// By rank from 2: the length, then each stick with its lean in degrees.
const STICKS = [
  [29, [30, 23, GREEN], [30, 57, GREEN]],
  [29, [30, 23, GREEN], ...grid([17, 43], [57], GREEN)],
  [29, ...grid([18, 42], [23, 57], GREEN)],
  [29, ...grid([13, 47], [23, 57], GREEN), [30, 40, RED]],
  [29, ...grid([13, 30, 47], [23, 57], GREEN)],
  [20, [30, 16, RED], ...grid([13, 30, 47], [40, 64], GREEN)],
  [28, ...grid([10, 50], [23, 57], GREEN), [22, 24, GREEN, 28], [38, 24, GREEN, -28], [22, 56, GREEN, -28], [38, 56, GREEN, 28]],
  [20, ...grid([13, 47], [16, 40, 64], GREEN), ...grid([30], [16, 40, 64], RED)],
];

function dots(rank, red) {
  const [r, ...places] = DOTS[rank - 1];
  return places.map(([cx, cy, colour]) => [
    svg("circle", { cx, cy, r, fill: red ? RED : colour }),
    svg("circle", { cx, cy, r: r * 0.55, fill: rank === 1 ? RED : "none", stroke: "#fff", "stroke-width": r * 0.17 }),
    svg("circle", { cx, cy, r: r * 0.15, fill: "#fff" }),
  ]);
}

const bird = () => [
  stroke("M27 47L10 66M29 49L19 73M32 49L31 74", GREEN, 5),
  svg("path", { d: "M36 21Q52 34 42 47Q32 56 18 47Q30 38 30 24Z", fill: GREEN }),
  svg("path", { d: "M33 33Q16 32 7 20Q7 42 24 45Z", fill: BLUE }),
  svg("circle", { cx: 37, cy: 19, r: 7.5, fill: GREEN }),
  svg("circle", { cx: 39, cy: 17.5, r: 1.8, fill: "#fff" }),
  stroke("M45 19L53 22L45 23M35 11L31 6M38 11L38 5M41 51L44 64M44 64H51M44 64L41 69", RED, 2.4),
];

function sticks(rank, red) {
  const [length, ...places] = STICKS[rank - 2];
  const end = length / 2 - 2;
  return places.map(([x, y, colour, lean = 0]) =>
    svg("g", { transform: `translate(${x} ${y}) rotate(${lean})` },
      stroke(`M0 ${-end}V${end}`, red ? RED : colour, 6.5),
      stroke(`M-3 ${-end}H3M-3 0H3M-3 ${end}H3`, red ? RED : colour, 3.6),
      stroke(`M0 ${2.5 - end}V-2.5M0 2.5V${end - 2.5}`, "#fff", 1.2)));
}

function honour(rank) {
  if (rank === 5) return svg("rect", { x: 13, y: 15, width: 34, height: 50, rx: 4, fill: "none", stroke: "#9db4d8", "stroke-width": 2.5 });
  const name = ["east", "south", "west", "north", , "green", "red"][rank - 1];
  const drawn = character(name, { green: GREEN, red: RED }[name] ?? INK, name === "red" ? 13 : name === "green" ? 8 : 9.5, 8, 15, 44, 54);
  return [drawn, rank < 5 && mark(name)];
}

function face([digit, suit]) {
  const [rank, red] = [+digit || 5, digit === "0"];
  if (suit === "z") return honour(rank);
  if (suit === "p") return dots(rank, red);
  if (suit === "s") return rank === 1 ? bird() : sticks(rank, red);
  return [character(rank, red ? RED : INK, 12.5, 12, 8, 35, 27), character("man", RED, 8.5, 11, 39, 38, 35), mark(rank)];
}

function tileSprites() {
  const names = [..."mps"].flatMap((suit) => [..."0123456789"].map((rank) => rank + suit)).concat([..."1234567"].map((rank) => `${rank}z`));
  const body = (colour) => svg("rect", { x: 0.75, y: 0.75, width: 58.5, height: 78.5, rx: 7, fill: colour, stroke: "#7d786a", "stroke-width": 1.5 });
  const symbol = (id, ...parts) => svg("symbol", { id, viewBox: "0 0 60 80" }, parts);
  return svg("svg", { class: "sprites", "aria-hidden": "true" },
    symbol("tile-back", body("#dd9f3d")),
    names.map((name) => symbol(`tile-${name}`, body(name[0] === "0" ? "#ffe9df" : "#fdfbf3"), face(name))));
}

const tileLink = (name) => `#tile-${name === "?" ? "back" : name}`;
const tileIcon = (name) => svg("svg", { class: "tile", viewBox: "0 0 60 80", role: "img", "aria-label": name }, svg("use", { href: tileLink(name) }));
const withTiles = (text) => text.split(/\[(\d[mpsz])\]/).map((part, index) => (index % 2 ? tileIcon(part) : part));
