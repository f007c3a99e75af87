// The page: its scan, or its words drawn in their boxes, under a box for each mention.

const SVG = "http://www.w3.org/2000/svg";
/** The longer side of the drawn page, in pixels. */
const DRAWN_PIXELS = 3000;
const MOST_ZOOM = 12;

let shownPage = null;
let shownBoxes = [];
let zoom = 1;

/** The page's words with their boxes. Words that share the box of their line or region come as one run of lines. */
function runsOf(page) {
  const runs = [];
  for (const { tokens } of page.records.map((record) => record.source)) {
    tokens.box?.forEach((box, at) => {
      if (!box || tokens.page?.[at] !== page.number) return;
      const text = tokens.text[at] + (tokens.hyphenation?.[at]?.mark ? "-" : "");
      const last = runs.at(-1);
      if (!last?.box.every((number, side) => number === box[side])) runs.push({ box, lines: [text] });
      else if (tokens.line?.[at] !== tokens.line?.[at - 1]) last.lines.push(text);
      else last.lines[last.lines.length - 1] += ` ${text}`;
    });
  }
  return runs;
}

function drawWords(runs, width, height) {
  const scale = DRAWN_PIXELS / Math.max(width, height);
  const canvas = element("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  const pen = Object.assign(canvas.getContext("2d"), { font: "32px serif", fillStyle: "#3b372f" });
  for (const { box, lines } of runs) {
    const [x, y, w, h] = box.map((number) => number * scale);
    const across = w / Math.max(1, ...lines.map((line) => pen.measureText(line).width));
    lines.forEach((line, row) => {
      // A box may hug the ink or be as high as the line, so the width is the surer guide to the size of the type.
      const { actualBoundingBoxAscent: above, actualBoundingBoxDescent: below } = pen.measureText(line);
      const down = Math.min(h / lines.length / Math.max(above + below, 8), across * 1.1);
      pen.setTransform(Math.min(across, down * 1.8), 0, 0, down, x, y + (h * (row + 0.5)) / lines.length);
      pen.fillText(line, 0, (above - below) / 2);
    });
  }
  return canvas;
}

function shape(tag, attributes) {
  const made = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

function showPage(page) {
  if (!page || page === shownPage) return;
  shownPage = page;
  const runs = runsOf(page);
  const extent = (side) => runs.reduce((most, { box }) => Math.max(most, (box[side] + box[side + 2]) * 1.03), 1);
  const [width, height] = page.width > 0 && page.height > 0 ? [page.width, page.height] : [extent(0), extent(1)];
  const overlay = shape("svg", { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": true });
  shownBoxes = [];
  for (const mention of page.records.flatMap((record) => record.mentions)) {
    for (const { x, y, w, h } of (mention.boxes ?? []).filter((box) => box.page === page.number)) {
      // The outline stays clear of the letters.
      const rim = Math.min(h / 10, width / 400);
      const place = { x: x - rim, y: y - rim, width: w + 2 * rim, height: h + 2 * rim, rx: rim };
      const rect = coloured(shape("rect", place), mention.type);
      rect.addEventListener("click", () => choose(mention));
      paint(rect, mention);
      overlay.append(rect);
      shownBoxes.push({ rect, mention });
    }
  }
  const hasScan = page.scan && page.width > 0;
  const ground = hasScan ? element("img", { src: page.scan, alt: "The scan" }) : drawWords(runs, width, height);
  byId("paper").replaceChildren(ground, overlay);
  byId("paper").style.aspectRatio = `${width} / ${height}`;
  byId("page-name").textContent = [`Page ${page.number}`, page.file?.split("/").at(-1)].filter(Boolean).join(" · ");
  byId("page-before").disabled = page === pages[0];
  byId("page-after").disabled = page === pages.at(-1);
}

/** Keeps the middle of the view where it is. */
function setZoom(wanted) {
  const view = byId("viewport");
  const change = Math.min(Math.max(wanted, 1), MOST_ZOOM) / zoom;
  const left = (view.scrollLeft + view.clientWidth / 2) * change;
  const top = (view.scrollTop + view.clientHeight / 2) * change;
  zoom *= change;
  byId("paper").style.width = `${zoom * 100}%`;
  view.scrollTo(left - view.clientWidth / 2, top - view.clientHeight / 2);
}

/** Turns to the mention's page, and moves in until it can be read. */
function showOnPage(mention) {
  showPage(mention.record.pages.get(mention.boxes?.[0]?.page));
  const rect = shownBoxes.find((box) => box.mention === mention)?.rect;
  if (!rect) return;
  const readable = 11 / Math.max(rect.getBoundingClientRect().height, 1);
  if (readable > 1) setZoom(zoom * readable);
  const [box, view] = [rect, byId("viewport")].map((node) => node.getBoundingClientRect());
  byId("viewport").scrollBy(box.x + box.width / 2 - view.x - view.width / 2, box.y + box.height / 2 - view.y - view.height / 2);
}

function drawSheet() {
  byId("sheet").hidden = pages.length === 0;
  byId("page-before").addEventListener("click", () => showPage(pages[pages.indexOf(shownPage) - 1]));
  byId("page-after").addEventListener("click", () => showPage(pages[pages.indexOf(shownPage) + 1]));
  byId("zoom-out").addEventListener("click", () => setZoom(zoom / 1.5));
  byId("zoom-in").addEventListener("click", () => setZoom(zoom * 1.5));
  showPage(pages[0]);
}
