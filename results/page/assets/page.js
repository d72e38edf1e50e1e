const pictures = JSON.parse(document.getElementById("pictures").textContent);

// Porcupine measures its text as it loads, so a picture is made only once it can be seen.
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
unfold(location.hash);
