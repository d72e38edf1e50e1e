const pictures = JSON.parse(document.getElementById("pictures").textContent);

// A picture is made only once it is asked for, since each is a page of its own.
for (const details of document.querySelectorAll("[data-picture]")) {
  details.addEventListener("toggle", () => {
    const frame = document.createElement("iframe");
    frame.title = "Porcupine's picture";
    frame.sandbox = "allow-scripts";
    frame.srcdoc = pictures.opening + pictures.endings[details.dataset.picture];
    details.append(frame);
  }, { once: true });
}

// A link to a counterexample or to a strategy's code also unfolds it.
function unfold(hash) {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}
addEventListener("click", (event) => unfold(event.target.closest("a")?.hash ?? "#"));
addEventListener("hashchange", () => unfold(location.hash));
unfold(location.hash);

// Paper cannot be unfolded, so everything is unfolded while it is printed.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open], .picture)")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});

for (const button of document.querySelectorAll("button")) {
  button.hidden = false;
  button.addEventListener("click", () => ("copy" in button.dataset ? copyCode(button) : saveChart(button.closest("figure"))));
}

// The clipboard API is missing on a page served over plain HTTP, but the copy event works everywhere.
function copyCode(button) {
  const bytes = Uint8Array.from(atob(button.dataset.copy), (char) => char.charCodeAt(0));
  const fill = (event) => {
    event.clipboardData.setData("text/plain", new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes));
    event.preventDefault();
  };
  addEventListener("copy", fill);
  button.textContent = document.execCommand("copy") ? "Copied" : "Cannot copy";
  removeEventListener("copy", fill);
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

function saveChart(figure) {
  const title = figure.querySelector(".wide").ariaLabel;
  const link = document.createElement("a");
  link.download = title.toLowerCase().match(/[a-z0-9]+/g).join("-") + ".svg";
  link.href = URL.createObjectURL(new Blob([standAlone(figure, title)], { type: "image/svg+xml" }));
  link.click();
}

// standAlone sets a chart on white, under its title and caption and over its source, with no need of the page's styles.
function standAlone(figure, title) {
  const margin = 20, lineHeight = 18;
  const chart = figure.querySelector(".wide svg").cloneNode(true);
  const { width, height } = chart.viewBox.baseVal;
  const sheet = document.createElementNS(chart.namespaceURI, "svg");
  const set = (element, attributes) => Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  const add = (tag, attributes) => {
    const element = sheet.appendChild(document.createElementNS(chart.namespaceURI, tag));
    set(element, attributes);
    return element;
  };
  let y = margin;
  const write = (text, attributes) => {
    for (const line of text.match(/\S.{0,119}(?=\s|$)|\S{120}/gu) ?? []) {
      y += lineHeight;
      add("text", { x: margin, y, "font-size": 13, fill: "var(--muted)", ...attributes }).textContent = line;
    }
  };
  add("rect", { width: "100%", height: "100%", fill: "var(--paper)" });
  write(title, { "font-size": 17, "font-weight": "bold", fill: "var(--ink)" });
  write(figure.querySelector("figcaption span").textContent);
  set(sheet.appendChild(chart), { x: margin, y: y + lineHeight, width, height });
  y += lineHeight + height;
  write(document.body.dataset.source, { "font-size": 11 });
  const size = { width: width + 2 * margin, height: y + margin };
  set(sheet, { ...size, viewBox: `0 0 ${size.width} ${size.height}`, style: "font-family: 'Liberation Sans', Arial, Helvetica, sans-serif; font-size-adjust: ch-width .556" });
  const colours = { paper: "#fff", ink: "#1c2128", muted: "#57606a", rule: "#e1e4e8" };
  return new XMLSerializer().serializeToString(sheet).replace(/var\(--(paper|ink|muted|rule)\)/g, (_, name) => colours[name]);
}
