(() => {
  const byId = (id) => document.getElementById(id);

  function say(message, failed = false) {
    byId("status").textContent = message;
    byId("status").classList.toggle("failed", failed);
  }

  function listChosenFiles() {
    const names = [...byId("files").files].map((file) => file.name);
    const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
    byId("chosen").textContent = names.slice(0, 3).join(", ") + more;
    byId("forget").hidden = !names.length;
  }

  async function fetchReport(fields) {
    const { files, dataset } = byId("files");
    if ([...files].reduce((bytes, file) => bytes + file.size, 0) > dataset.megabytes * 1e6) {
      throw Error(`These files come to more than ${dataset.megabytes} MB. Check fewer at a time.`);
    }
    const body = new FormData();
    for (const [name, value] of Object.entries(fields)) body.append(name, value ?? "");
    for (const file of files) body.append("files", file);
    const response = await fetch("report", { method: "POST", body }).catch(() => {
      throw Error("Nothing was sent. Is the server running? Choose files again if they have changed, and zip a folder first.");
    });
    if (response.ok) return response.text();
    const refusal = await response.json().catch(() => ({ error: `${response.statusText} (${response.status})` }));
    throw Error(refusal.error);
  }

  function show(report) {
    const frame = byId("report");
    frame.onload = () => {
      const page = frame.contentDocument;
      // Without this, a link within the report would load this page into the frame.
      page.head.append(Object.assign(page.createElement("base"), { href: "about:srcdoc" }));
      const fit = () => (frame.style.height = `${page.documentElement.offsetHeight + 1}px`);
      new frame.contentWindow.ResizeObserver(fit).observe(page.documentElement);
      fit();
      byId("result").scrollIntoView({ behavior: "smooth" });
    };
    frame.srcdoc = report;
    URL.revokeObjectURL(byId("download").href);
    byId("download").href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
    byId("result").hidden = false;
  }

  window.checkTexts = async (text, ignore, text_column) => {
    // An earlier report must never pass for the result of this check.
    byId("result").hidden = byId("check").disabled = true;
    say("Checking…");
    try {
      show(await fetchReport({ text, ignore, text_column }));
      say("");
    } catch (error) {
      say(error.message, true);
    }
    byId("check").disabled = false;
  };

  // Gradio draws the page after this script has run, so the document listens for its parts.
  document.addEventListener("change", ({ target }) => target.id === "files" && listChosenFiles());
  document.addEventListener("click", ({ target }) => {
    if (target.id !== "forget") return;
    byId("files").value = "";
    listChosenFiles();
  });
})();
